name: SET over a list clears its timeout
tags: [set]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - SET k v
  - {cmd: PTTL k, expect: -1}
