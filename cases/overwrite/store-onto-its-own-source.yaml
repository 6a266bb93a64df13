name: SUNIONSTORE and ZUNIONSTORE clear the timeout of a destination that is also the source
tags: [sunionstore, zunionstore, store]
steps:
  - SADD s a b c
  - PEXPIRE s 60000
  - {cmd: SUNIONSTORE s s, expect: 3}
  - {cmd: PTTL s, expect: -1}
  - ZADD z 1 a 2 b 3 c
  - PEXPIRE z 60000
  - {cmd: ZUNIONSTORE z 1 z, expect: 3}
  - {cmd: PTTL z, expect: -1}
