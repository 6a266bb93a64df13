name: Releases differ in the ranges that BITCOUNT takes, and in whether a bad one reclaims a dead key
tags: [bitcount]
errors: allowed
active_expiry: off
steps:
  - SET a 10
  - BITCOUNT a 1
  - BITCOUNT a 0 3 BIT
  - BITPOS a 1 4 -1 BIT
  - SET b 10 PX 10
  - advance: 40ms
  - BITCOUNT b x y
  - {cmd: EXISTS b, expect: 0}
