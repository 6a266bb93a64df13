name: GETDEL takes the timeout with the key
tags: [getdel]
steps:
  - SET k v PX 60000
  - {cmd: GETDEL k, expect: v}
  - {cmd: PTTL k, expect: -2}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}
