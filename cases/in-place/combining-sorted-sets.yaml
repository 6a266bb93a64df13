name: ZUNION, ZINTER and ZDIFF move no deadline, and find a dead key empty
tags: [zunion, zinter, zdiff, reads]
steps:
  - ZADD k 1 a 2 b
  - ZADD j 5 b
  - ZADD dead 1 a
  - PEXPIRE k 60000
  - PEXPIRE j 50000
  - PEXPIRE dead 10
  - {cmd: ZUNION 2 k j WITHSCORES AGGREGATE MAX WEIGHTS 2 1, expect: [a, 2, b, 5]}
  - {cmd: ZINTER 2 k j WITHSCORES AGGREGATE MIN WEIGHTS 2 1, expect: [b, 4]}
  - advance: 40ms
  - {cmd: ZDIFF 3 k j dead WITHSCORES, expect: [a, 1]}
  - {cmd: PTTL k, expect: 59960}
  - {cmd: PTTL j, expect: 49960}
