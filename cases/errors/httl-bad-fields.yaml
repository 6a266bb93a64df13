name: HTTL and HPERSIST refuse a wrong count of fields
tags: [httl, hpersist, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HTTL h FIELDS 0 f, error: ERR}
  - {cmd: HTTL h FIELDS 2 f, error: ERR}
  - {cmd: HTTL h FIELDS 1 f g, error: ERR}
  - {cmd: HPERSIST h FIELDS 0 f, error: ERR}
  - {cmd: HPERSIST h FIELDS 2 f, error: ERR}
  - {cmd: HPERSIST h FIELDS 1 f g, error: ERR}
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}
