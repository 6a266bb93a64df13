name: UNLINK takes the timeout with the key
tags: [unlink]
steps:
  - SET k v PX 60000
  - {cmd: UNLINK k, expect: 1}
  - {cmd: PTTL k, expect: -2}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}
