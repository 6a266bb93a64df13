name: ZRANK, ZREVRANGEBYSCORE and SMISMEMBER move no deadline
tags: [zrank, zrevrangebyscore, smismember, reads]
steps:
  - ZADD z 1 a 2 b 3 c
  - PEXPIRE z 60000
  - SADD s a b c
  - PEXPIRE s 60000
  - {cmd: ZRANK z b, expect: 1}
  - {cmd: ZREVRANGEBYSCORE z 3 1 WITHSCORES LIMIT 1 1, expect: [b, 2]}
  - {cmd: SMISMEMBER s a x, expect: [1, 0]}
  - {cmd: PTTL z, expect: 60000}
  - {cmd: PTTL s, expect: 60000}
