name: HSCAN, SSCAN and ZSCAN find a dead key missing, and a live one in its last millisecond
tags: [hscan, sscan, zscan, reads]
steps:
  - HSET k0 f 1
  - SADD k1 m
  - ZADD k2 1 m
  - {repeat: 3, steps: [PEXPIRE k$i 10]}
  - advance: 10ms
  - {cmd: HSCAN k0 0 COUNT 100, expect: [0, [f, 1]]}
  - {cmd: SSCAN k1 0 COUNT 100, expect: [0, [m]]}
  - {cmd: ZSCAN k2 0 COUNT 100, expect: [0, [m, 1]]}
  - advance: 30ms
  - {cmd: HSCAN k0 0, expect: [0, []]}
  - {cmd: SSCAN k1 0, expect: [0, []]}
  - {cmd: ZSCAN k2 0, expect: [0, []]}
