name: A list emptied by LPOP is gone, and its timeout with it
tags: [lpop]
steps:
  - RPUSH k a
  - PEXPIRE k 60000
  - {cmd: LPOP k, expect: a}
  - {cmd: PTTL k, expect: -2}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}
