name: DEL takes the timeout with the key
tags: [del]
steps:
  - SET k v PX 60000
  - {cmd: DEL k, expect: 1}
  - {cmd: PTTL k, expect: -2}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}
