name: Releases differ in the options of HSCAN and ZSCAN, and in how a large sorted set prints a score
tags: [hscan, zscan]
errors: allowed
steps:
  - HSET h f 1
  - HSCAN h 0 COUNT 100 NOVALUES
  - ZADD z 0.1 a-member-that-is-longer-than-the-sixty-four-bytes-which-fit-in-a-listpack
  - ZSCAN z 0 COUNT 100 NOSCORES
  - ZSCAN z 0 COUNT 100
  - {cmd: PTTL z, expect: -1}
