name: Without the word FIELDS, a field's timeout is neither read nor cleared
tags: [httl, hpersist, hexpire]
requires: redis >= 7.4
steps:
  - HSET h f 1
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HPTTL h NAMES 1 f, error: ERR}
  - {cmd: HPERSIST h NAMES 1 f, error: ERR}
  - {cmd: HPEXPIRE h 5 NAMES 1 f, error: ERR}
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}
