name: SORT STORE clears the destination's timeout and keeps those of the keys that its patterns name
tags: [sort, store]
steps:
  - RPUSH ids 1 2
  - SET rank:1 9 PX 60000
  - SET rank:2 5
  - SET dst old PX 30000
  - {cmd: SORT ids BY rank:* STORE dst, expect: 2}
  - {cmd: LRANGE dst 0 -1, expect: [2, 1]}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: PTTL rank:1, expect: 60000}
