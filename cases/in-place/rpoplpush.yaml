name: RPOPLPUSH leaves source and destination their own deadlines
tags: [rpoplpush]
steps:
  - RPUSH src a b c
  - PEXPIRE src 60000
  - RPUSH dst a b c
  - PEXPIRE dst 30000
  - advance: 10ms
  - {cmd: RPOPLPUSH src dst, expect: c}
  - {cmd: PTTL src, expect: 59990}
  - {cmd: PTTL dst, expect: 29990}
