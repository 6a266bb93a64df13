name: EXPIRE and PEXPIRE refuse a timeout that overflows once the present time is added
tags: [expire, pexpire, overflow]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 60000
  - {cmd: EXPIRE k 9223372036854775, error: ERR invalid expire time}
  - {cmd: PEXPIRE k 9223372036854775807, error: ERR invalid expire time}
  - {cmd: PTTL k, expect: 60000}
