name: HINCRBY keeps the hash's deadline
tags: [hincrby]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: HINCRBY k f 5, expect: 6}
  - {cmd: PTTL k, expect: 59990}
