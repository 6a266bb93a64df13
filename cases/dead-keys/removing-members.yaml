name: SREM, ZREM, ZREMRANGEBYSCORE and HDEL remove nothing from a dead key
tags: [srem, zrem, zremrangebyscore, hdel]
steps:
  - SADD s a b c
  - PEXPIRE s 10
  - ZADD y 1 a 2 b 3 c
  - PEXPIRE y 10
  - ZADD z 1 a 2 b 3 c
  - PEXPIRE z 10
  - HSET h f 1 g 2
  - PEXPIRE h 10
  - advance: 40ms
  - {cmd: SREM s a, expect: 0}
  - {cmd: ZREM y a, expect: 0}
  - {cmd: ZREMRANGEBYSCORE z 1 3, expect: 0}
  - {cmd: HDEL h f, expect: 0}
