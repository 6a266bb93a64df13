name: PTTL finds a key alive with the time that it then had, or finds it gone
tags: [pttl]
requires: [redis >= 7.2, valkey]
steps:
  - SET k v PX 100
  - {cmd: PTTL k, takes: 1s, expect: {one_of: [100, -2]}}
