name: A sorted set emptied by ZREM is gone, and its timeout with it
tags: [zrem]
steps:
  - ZADD k 1 a
  - PEXPIRE k 60000
  - {cmd: ZREM k a, expect: 1}
  - {cmd: PTTL k, expect: -2}
  - ZADD k 1 a
  - {cmd: PTTL k, expect: -1}
