name: Ranges of members and ZREVRANK move no deadline
tags: [zrangebylex, zrevrangebylex, zlexcount, zrevrank, reads]
errors: allowed
steps:
  - ZADD k 0 a 0 b 0 c
  - PEXPIRE k 60000
  - {cmd: "ZRANGEBYLEX k [b + LIMIT 1 1", expect: [c]}
  - {cmd: ZREVRANGEBYLEX k (c - LIMIT 0 1, expect: [b]}
  - {cmd: "ZRANGE k (a [b BYLEX", expect: [b]}
  - {cmd: ZLEXCOUNT k (a +, expect: 2}
  - {cmd: ZREVRANK k a, expect: 2}
  - ZREVRANK k a WITHSCORE
  - {cmd: PTTL k, expect: 60000}
