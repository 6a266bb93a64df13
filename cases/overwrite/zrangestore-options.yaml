name: ZRANGESTORE clears the destination's timeout whatever its options
tags: [zrangestore, store]
steps:
  - ZADD src 1 a 2 b 3 c
  - PEXPIRE src 60000
  - SET dst old PX 30000
  - {cmd: ZRANGESTORE dst src 3 1 BYSCORE REV LIMIT 0 1, expect: 1}
  - {cmd: ZRANGE dst 0 -1, expect: [c]}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: ZRANGESTORE dst src 1 3 BYSCORE, expect: 3}
