name: Commands that need a list find nothing in a dead one
tags: [lpop, rpop, lpushx, rpushx, linsert, lrem, ltrim, lset]
steps:
  - repeat: 8
    steps:
      - RPUSH k$i a b c
      - PEXPIRE k$i 10
  - advance: 40ms
  - {cmd: LPOP k0, expect: null}
  - {cmd: RPOP k1, expect: null}
  - {cmd: LPUSHX k2 x, expect: 0}
  - {cmd: RPUSHX k3 x, expect: 0}
  - {cmd: LINSERT k4 BEFORE a x, expect: 0}
  - {cmd: LREM k5 0 a, expect: 0}
  - {cmd: LTRIM k6 0 1, expect: OK}
  - {cmd: LSET k7 0 x, error: ERR no such key}
