name: Before Redis 2.1.3, LPUSH and SADD deleted a volatile key first
tags: [lpush, sadd]
requires: [redis < 2.2]
steps:
  - RPUSH l a
  - EXPIRE l 100
  - {cmd: LRANGE l 0 -1, expect: [a]}
  - {cmd: LPUSH l b, expect: 1}
  - {cmd: TTL l, expect: -1}
  - SADD s a
  - EXPIRE s 100
  - {cmd: SADD s b, expect: 1}
  - {cmd: SCARD s, expect: 1}
