name: ZRANGEBYSCORE with a negative offset keeps the deadline, whatever it returns
description: >-
  In a large sorted set, Redis 7.4.0 and Valkey count the offset from the end.
tags: [zrangebyscore, defect]
steps:
  - ZADD k 1 a 2 xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx 3 c
  - PEXPIRE k 60000
  - ZRANGEBYSCORE k 0 5 LIMIT -1 5
  - {cmd: PTTL k, expect: 60000}
