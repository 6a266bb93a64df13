name: BITCOUNT, LPOS, SMISMEMBER, ZRANK and HSCAN find a dead key missing
tags: [bitcount, lpos, smismember, zrank, hscan, reads]
steps:
  - SET k0 10 PX 10
  - RPUSH k1 a b c
  - PEXPIRE k1 10
  - SADD k2 a b c
  - PEXPIRE k2 10
  - ZADD k3 1 a 2 b 3 c
  - PEXPIRE k3 10
  - HSET k4 f 1 g 2
  - PEXPIRE k4 10
  - advance: 40ms
  - {cmd: BITCOUNT k0, expect: 0}
  - {cmd: LPOS k1 b, expect: null}
  - {cmd: SMISMEMBER k2 a, expect: [0]}
  - {cmd: ZRANK k3 b, expect: null}
  - {cmd: HSCAN k4 0, expect: [0, []]}
