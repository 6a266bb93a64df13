name: BZMPOP waits for its keys, and in Redis 7.0.0 for its other words too
tags: [bzmpop]
requires: [redis >= 7.0, valkey]
steps:
  - {cmd: BZMPOP 0 1 k MIN, client: other}
  - {cmd: ZADD 1 1 m, expect: 1}
  - {cmd: ZADD k 1 m, expect: 1}
