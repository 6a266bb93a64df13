name: HINCRBY, HINCRBYFLOAT and HSETNX on a dead hash do not inherit its fields' deadlines
tags: [hincrby, hincrbyfloat, hsetnx, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - repeat: 3
    steps:
      - HSET k$i f 1
      - HPEXPIRE k$i 60000 FIELDS 1 f
      - PEXPIRE k$i 10
  - advance: 40ms
  - {cmd: HINCRBY k0 f 5, expect: 5}
  - {cmd: HINCRBYFLOAT k1 f 5, expect: 5}
  - {cmd: HSETNX k2 f 5, expect: 1}
  - repeat: 3
    steps:
      - {cmd: HPTTL k$i FIELDS 1 f, expect: [-1]}
