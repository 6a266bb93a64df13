name: HMSET keeps the hash's deadline
tags: [hmset]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: HMSET k f 5 n 6, expect: OK}
  - {cmd: PTTL k, expect: 59990}
