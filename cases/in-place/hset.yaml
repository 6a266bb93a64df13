name: HSET keeps the hash's deadline
tags: [hset]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: HSET k f 5, expect: 0}
  - {cmd: PTTL k, expect: 59990}
