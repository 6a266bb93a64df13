name: A sorted set that is renamed to an awaited key wakes its client and keeps its deadline
tags: [bzpopmax, rename]
steps:
  - {cmd: BZPOPMAX k 0, client: other, expect: [k, b, 2]}
  - ZADD staged 1 a 2 b
  - PEXPIRE staged 60000
  - advance: 10ms
  - RENAME staged k
  - {cmd: PTTL k, expect: 59990}
