name: EXPIRE takes a condition in any case, and more than once
tags: [expire]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: expire k 60 nx Nx, expect: 1}
  - {cmd: expire k 30 gt GT, expect: 0}
  - {cmd: PTTL k, expect: 60000}
