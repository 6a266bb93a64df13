name: A dead stream is missing, and its groups and its last id go with it
tags: [xadd, xgroup, xread, xreadgroup, stream]
steps:
  - {repeat: 6, steps: [XADD k$i 5-1 f v, XGROUP CREATE k$i g 0, PEXPIRE k$i 10]}
  - advance: 40ms
  - {cmd: XADD k0 1-1 f v, expect: 1-1}
  - {cmd: PTTL k0, expect: -1}
  - {cmd: XADD k1 NOMKSTREAM 6-1 f v, expect: null}
  - {cmd: XGROUP CREATE k2 g $ MKSTREAM, expect: OK}
  - {cmd: PTTL k2, expect: -1}
  - {cmd: XREAD STREAMS k3 0, expect: null}
  - {cmd: XREADGROUP GROUP g c STREAMS k4 >, error: NOGROUP}
  - {cmd: XLEN k5, expect: 0}
