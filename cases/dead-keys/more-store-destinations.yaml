name: An intersection, a difference or a range stored over a dead key has no timeout
tags: [store]
steps:
  - SADD s a
  - ZADD z 1 a
  - repeat: 5
    steps:
      - SET k$i old PX 10
  - advance: 40ms
  - {cmd: SINTERSTORE k0 s, expect: 1}
  - {cmd: SDIFFSTORE k1 s, expect: 1}
  - {cmd: ZINTERSTORE k2 1 z, expect: 1}
  - {cmd: ZDIFFSTORE k3 1 z, expect: 1}
  - {cmd: ZRANGESTORE k4 z 0 -1, expect: 1}
  - repeat: 5
    steps:
      - {cmd: PTTL k$i, expect: -1}
