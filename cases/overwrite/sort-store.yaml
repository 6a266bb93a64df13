name: SORT STORE clears the destination's timeout and keeps the source's
tags: [sort, store]
steps:
  - RPUSH src a b c
  - PEXPIRE src 60000
  - RPUSH dst a b c
  - PEXPIRE dst 30000
  - {cmd: SORT src ALPHA STORE dst, expect: 3}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: PTTL src, expect: 60000}
