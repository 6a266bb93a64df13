name: SUNIONSTORE clears the destination's timeout and keeps the source's
tags: [sunionstore, store]
steps:
  - SADD src a b c
  - PEXPIRE src 60000
  - SADD dst a b c
  - PEXPIRE dst 30000
  - {cmd: SUNIONSTORE dst src, expect: 3}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: PTTL src, expect: 60000}
