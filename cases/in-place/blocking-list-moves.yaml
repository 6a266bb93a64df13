name: BLMOVE and BRPOPLPUSH that need not wait keep both deadlines
tags: [blmove, brpoplpush]
steps:
  - RPUSH src a b c
  - PEXPIRE src 60000
  - RPUSH dst a b c
  - PEXPIRE dst 30000
  - {cmd: BLMOVE src dst LEFT RIGHT 1, expect: a}
  - {cmd: PTTL src, expect: 60000}
  - {cmd: PTTL dst, expect: 30000}
  - {cmd: BRPOPLPUSH src dst 1, expect: c}
  - {cmd: PTTL src, expect: 60000}
  - {cmd: PTTL dst, expect: 30000}
