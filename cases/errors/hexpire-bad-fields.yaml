name: HEXPIRE refuses a wrong count of fields and conflicting conditions
description: >-
  The wording differs from release to release.
tags: [hexpire, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HEXPIRE h 30 FIELDS 0 f, error: ERR}
  - {cmd: HEXPIRE h 30 FIELDS 2 f, error: ERR}
  - {cmd: HEXPIRE h 30 FIELDS 1 f g, error: ERR}
  - {cmd: HEXPIRE h 30 FIELDS one f, error: ERR}
  - {cmd: HEXPIRE h 30 MEMBERS 1 f, error: ERR}
  - {cmd: HEXPIRE h 30 NX XX FIELDS 1 f, error: ERR}
  - {cmd: HEXPIRE h 30 GT LT FIELDS 1 f, error: ERR}
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}
