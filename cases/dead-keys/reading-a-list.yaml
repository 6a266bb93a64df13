name: Every read of a dead list finds it missing
tags: [reads]
steps:
  - repeat: 4
    steps:
      - RPUSH k$i a b c
      - PEXPIRE k$i 10
  - advance: 40ms
  - {cmd: LLEN k0, expect: 0}
  - {cmd: LRANGE k1 0 -1, expect: []}
  - {cmd: LINDEX k2 0, expect: null}
  - {cmd: SORT k3 ALPHA, expect: []}
