name: ZUNIONSTORE clears the destination's timeout and keeps the source's
tags: [zunionstore, store]
steps:
  - ZADD src 1 a 2 b 3 c
  - PEXPIRE src 60000
  - ZADD dst 1 a 2 b 3 c
  - PEXPIRE dst 30000
  - {cmd: ZUNIONSTORE dst 1 src, expect: 3}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: PTTL src, expect: 60000}
