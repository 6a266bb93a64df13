name: ZRANGE and ZRANGEBYSCORE keep the deadline whatever their options
tags: [zrange, zrangebyscore, reads]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - {cmd: ZRANGE k 2 3 BYSCORE, expect: [b, c]}
  - {cmd: ZRANGE k 1 3 BYSCORE LIMIT 1 1, expect: [b]}
  - {cmd: ZRANGE k 0 0 REV, expect: [c]}
  - {cmd: ZRANGEBYSCORE k 1 3 WITHSCORES LIMIT 1 1, expect: [b, 2]}
  - {cmd: PTTL k, expect: 60000}
