name: An empty result deletes the destination, and its timeout with it
tags: [store]
steps:
  - repeat: 5
    steps:
      - SET k$i v PX 60000
  - {cmd: SINTERSTORE k0 missing, expect: 0}
  - {cmd: ZUNIONSTORE k1 1 missing, expect: 0}
  - {cmd: SORT missing STORE k2, expect: 0}
  - {cmd: BITOP AND k3 missing, expect: 0}
  - {cmd: SDIFFSTORE k4 missing, expect: 0}
  - repeat: 5
    steps:
      - {cmd: PTTL k$i, expect: -2}
