name: BITCOUNT, LPOS, SMISMEMBER, ZRANK and HSCAN move no deadline
tags: [bitcount, lpos, smismember, zrank, hscan, reads]
steps:
  - SET k0 10 PX 60000
  - RPUSH k1 a b c
  - PEXPIRE k1 60000
  - SADD k2 a b c
  - PEXPIRE k2 60000
  - ZADD k3 1 a 2 b 3 c
  - PEXPIRE k3 60000
  - HSET k4 f 1 g 2
  - PEXPIRE k4 60000
  - {cmd: BITCOUNT k0, expect: 5}
  - {cmd: LPOS k1 b, expect: 1}
  - {cmd: SMISMEMBER k2 a, expect: [1]}
  - {cmd: ZRANK k3 b, expect: 1}
  - {cmd: HSCAN k4 0 MATCH f, expect: [0, [f, 1]]}
  - repeat: 5
    steps:
      - {cmd: PTTL k$i, expect: 60000}
