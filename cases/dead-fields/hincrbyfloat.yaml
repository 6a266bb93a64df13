name: HINCRBYFLOAT on a dead field counts from zero, with no timeout
tags: [hincrbyfloat]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HINCRBYFLOAT h f 0.5, expect: 0.5}
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}
