name: EXISTS, TYPE, TOUCH and DUMP do not move a deadline
tags: [exists, type, touch, dump, reads]
steps:
  - SET k v PX 60000
  - advance: 10ms
  - {cmd: EXISTS k, expect: 1}
  - {cmd: TYPE k, expect: string}
  - {cmd: TOUCH k, expect: 1}
  - DUMP k
  - {cmd: PTTL k, expect: 59990}
