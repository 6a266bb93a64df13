name: A result stored over a dead key has no timeout
tags: [store]
steps:
  - SADD src 1 2
  - SET bits x
  - repeat: 4
    steps:
      - SET k$i old PX 10
  - advance: 40ms
  - {cmd: SUNIONSTORE k0 src, expect: 2}
  - {cmd: ZUNIONSTORE k1 1 src, expect: 2}
  - {cmd: SORT src STORE k2, expect: 2}
  - {cmd: BITOP NOT k3 bits, expect: 1}
  - repeat: 4
    steps:
      - {cmd: PTTL k$i, expect: -1}
