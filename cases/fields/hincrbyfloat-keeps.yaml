name: HINCRBYFLOAT keeps a field's deadline
tags: [hincrbyfloat]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - advance: 10ms
  - {cmd: HINCRBYFLOAT h f 0.5, expect: 1.5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [59990]}
