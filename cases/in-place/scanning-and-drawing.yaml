name: Scanning a collection or drawing from it moves no deadline
tags: [hscan, sscan, zscan, hrandfield, srandmember, zrandmember, reads]
steps:
  - HSET k0 f 1 g 2
  - SADD k1 a b
  - ZADD k2 1 a 2 b
  - {repeat: 3, steps: [PEXPIRE k$i 60000]}
  - advance: 10ms
  - {cmd: HSCAN k0 0 COUNT 100, expect: [0, [f, 1, g, 2]]}
  - {cmd: SSCAN k1 0 MATCH a COUNT 100, expect: [0, [a]]}
  - {cmd: ZSCAN k2 0 MATCH b COUNT 100, expect: [0, [b, 2]]}
  - {cmd: HRANDFIELD k0 2 WITHVALUES, expect: [f, 1, g, 2]}
  - {cmd: SRANDMEMBER k1, expect: {one_of: [a, b]}}
  - {cmd: ZRANDMEMBER k2 2, expect: [a, b]}
  - {repeat: 3, steps: [{cmd: PTTL k$i, expect: 59990}]}
