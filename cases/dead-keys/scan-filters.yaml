name: SCAN with MATCH or TYPE hides a dead key too
tags: [scan, type]
active_expiry: off
steps:
  - SET a1 v PX 10
  - SET a2 v
  - RPUSH b1 x
  - PEXPIRE b1 10
  - RPUSH b2 x
  - advance: 1s
  - {cmd: SCAN 0 MATCH a* COUNT 100, expect: [0, [a2]]}
  - {cmd: SCAN 0 TYPE list COUNT 100, expect: [0, [b2]]}
