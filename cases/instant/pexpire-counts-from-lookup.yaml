name: PEXPIRE counts from the instant at which it found the key alive
tags: [pexpire]
requires: [redis >= 7.2, valkey]
steps:
  - SET k v PX 100
  - {cmd: PEXPIRE k 5000, takes: 1s, expect: {one_of: [1, 0]}}
  - {cmd: PTTL k, expect: {one_of: [4000, -2]}}
