name: A sorted set that replaces a volatile string is permanent, though it may wake no client
tags: [bzpopmin, zunionstore]
steps:
  - {cmd: BZPOPMIN k 0, client: other}
  - SET k v PX 60000
  - ZADD src 1 a 2 b
  - ZUNIONSTORE k 1 src
  - {cmd: PTTL k, expect: -1}
  - DEL k
  - ZADD k 3 c
