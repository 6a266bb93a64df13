name: SMOVE leaves source and destination their own deadlines
tags: [smove]
steps:
  - SADD src a b c
  - PEXPIRE src 60000
  - SADD dst a b c
  - PEXPIRE dst 30000
  - advance: 10ms
  - {cmd: SMOVE src dst a, expect: 1}
  - {cmd: PTTL src, expect: 59990}
  - {cmd: PTTL dst, expect: 29990}
