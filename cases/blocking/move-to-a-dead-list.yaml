name: BLMOVE and BRPOPLPUSH to a dead list make a new, permanent one
tags: [blmove, brpoplpush]
steps:
  - RPUSH src a b c
  - RPUSH d1 old
  - PEXPIRE d1 10
  - RPUSH d2 old
  - PEXPIRE d2 10
  - advance: 40ms
  - {cmd: BLMOVE src d1 LEFT LEFT 0, expect: a}
  - {cmd: PTTL d1, expect: -1}
  - {cmd: BRPOPLPUSH src d2 0, expect: c}
  - {cmd: PTTL d2, expect: -1}
