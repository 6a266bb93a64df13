name: At exactly its deadline INCR still sees the old value, and the key still dies
tags: [incr]
steps:
  - SET k 5 PX 20
  - advance: 20ms
  - {cmd: INCR k, expect: 6}
  - {cmd: PTTL k, expect: 0}
  - advance: 1ms
  - {cmd: INCR k, expect: 1}
  - {cmd: PTTL k, expect: -1}
