name: PEXPIRE accepts a timeout that ends at the largest 64-bit time, and refuses one more
tags: [pexpire, overflow, boundary]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: PEXPIRE k 9223370336854775807, expect: 1}
  - {cmd: PEXPIRETIME k, expect: 9223372036854775807}
  - {cmd: PEXPIRE k 9223370336854775808, error: ERR invalid expire time}
