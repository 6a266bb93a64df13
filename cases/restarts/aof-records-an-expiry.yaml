name: An expiry is written to the AOF, so a clock set back does not undo it
tags: [aof, jump]
persistence: aof
steps:
  - SET a v EX 10
  - SET b 5 PX 11060
  - advance: 11070ms
  - {cmd: INCR b, expect: 1}
  - crash: primary
  - jump: -1h
  - start: primary
  - {cmd: GET a, expect: null}
  - {cmd: GET b, expect: 1}
  - {cmd: PTTL b, expect: -1}
