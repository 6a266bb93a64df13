name: ZPOPMAX keeps the sorted set's deadline
tags: [zpopmax]
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: ZPOPMAX k, expect: [c, 3]}
  - {cmd: PTTL k, expect: 59990}
