name: LMOVE leaves source and destination their own deadlines
tags: [lmove]
steps:
  - RPUSH src a b c
  - PEXPIRE src 60000
  - RPUSH dst a b c
  - PEXPIRE dst 30000
  - advance: 10ms
  - {cmd: LMOVE src dst LEFT RIGHT, expect: a}
  - {cmd: PTTL src, expect: 59990}
  - {cmd: PTTL dst, expect: 29990}
