name: SORT STORE clears the timeout of a list that it sorts onto itself
tags: [sort, store]
steps:
  - RPUSH k 9 10
  - PEXPIRE k 60000
  - {cmd: SORT k ALPHA STORE k, expect: 2}
  - {cmd: LRANGE k 0 -1, expect: [10, 9]}
  - {cmd: PTTL k, expect: -1}
