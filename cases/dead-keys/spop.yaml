name: SPOP takes nothing from a dead set
tags: [spop]
steps:
  - {repeat: 2, steps: [SADD k$i a b, PEXPIRE k$i 10]}
  - advance: 40ms
  - {cmd: SPOP k0, expect: null}
  - {cmd: SPOP k1 2, expect: []}
