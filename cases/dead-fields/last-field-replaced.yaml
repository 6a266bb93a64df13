name: HSETNX and HINCRBYFLOAT on the only field of a hash, when it is dead, start it afresh
description: >-
  Redis deletes the emptied key first, and its timeout with it. Valkey keeps the key's timeout.
tags: [hsetnx, hincrbyfloat]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - repeat: 2
    steps:
      - HSET k$i f 1
      - HPEXPIRE k$i 10 FIELDS 1 f
      - PEXPIRE k$i 60000
  - advance: 40ms
  - {cmd: HSETNX k0 f 5, expect: 1}
  - {cmd: HINCRBYFLOAT k1 f 5, expect: 5}
  - repeat: 2
    steps:
      - {cmd: PTTL k$i, expect: {one_of: [-1, 59960]}}
