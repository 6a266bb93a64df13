name: HDEL keeps the hash's deadline
tags: [hdel]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: HDEL k f, expect: 1}
  - {cmd: PTTL k, expect: 59990}
