name: MSETEX refuses a bad timeout before it sets any key
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - {cmd: MSETEX 1 k v EX 0, error: ERR invalid expire time}
  - {cmd: MSETEX 1 k v EX 9223372036854775807, error: ERR invalid expire time}
  - {cmd: MSETEX 1 k v PX soon, error: ERR value is not an integer}
  - {cmd: MSETEX 1 k v EX 60 KEEPTTL, error: ERR syntax error}
  - {cmd: MSETEX 2 k v, error: ERR}
  - {cmd: EXISTS k, expect: 0}
