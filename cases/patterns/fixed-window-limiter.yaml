name: A rate limiter built on INCR and PEXPIRE NX starts again when its window ends
tags: [incr, pexpire]
requires: [redis >= 7.0, valkey]
steps:
  - {cmd: INCR hits, expect: 1}
  - {cmd: PEXPIRE hits 600 NX, expect: 1}
  - advance: 100ms
  - {cmd: INCR hits, expect: 2}
  - {cmd: PEXPIRE hits 600 NX, expect: 0}
  - {cmd: PTTL hits, expect: 500}
  - advance: 600ms
  - {cmd: INCR hits, expect: 1}
  - {cmd: PEXPIRE hits 600 NX, expect: 1}
