name: EXPIRE and EXPIREAT refuse seconds that do not fit in milliseconds
tags: [expire, expireat, overflow]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 60000
  - {cmd: EXPIRE k 9223372036854776, error: ERR invalid expire time}
  - {cmd: EXPIRE k -9223372036854776, error: ERR invalid expire time}
  - {cmd: EXPIRE k 18446744073709561, error: ERR invalid expire time}
  - {cmd: EXPIREAT k 9223372036854776, error: ERR invalid expire time}
  - {cmd: EXPIREAT k -9223372036854776, error: ERR invalid expire time}
  - {cmd: PTTL k, expect: 60000}
