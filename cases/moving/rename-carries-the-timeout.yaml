name: RENAME carries the deadline to the new name and leaves none at the old
tags: [rename]
steps:
  - SET a v PX 60000
  - advance: 10ms
  - {cmd: RENAME a b, expect: OK}
  - {cmd: PTTL b, expect: 59990}
  - {cmd: PTTL a, expect: -2}
  - RPUSH a x
  - {cmd: PTTL a, expect: -1}
