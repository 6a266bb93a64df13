name: A list emptied by LTRIM is gone, and its timeout with it
tags: [ltrim]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - LTRIM k 1 0
  - {cmd: PTTL k, expect: -2}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}
