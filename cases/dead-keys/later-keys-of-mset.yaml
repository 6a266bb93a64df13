name: MSET and MSETNX leave no timeout on any dead key that they name
tags: [mset, msetnx]
steps:
  - repeat: 2
    steps:
      - SET k$i old PX 10
  - advance: 40ms
  - {cmd: MSET a new k0 new, expect: OK}
  - {cmd: MSETNX b new k1 new, expect: 1}
  - repeat: 2
    steps:
      - {cmd: PTTL k$i, expect: -1}
