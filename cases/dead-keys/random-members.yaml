name: HRANDFIELD, SRANDMEMBER and ZRANDMEMBER draw nothing from a dead key
tags: [hrandfield, srandmember, zrandmember, reads]
steps:
  - repeat: 2
    steps: [HSET h$i f 1, PEXPIRE h$i 10, SADD s$i m, PEXPIRE s$i 10, ZADD z$i 1 m, PEXPIRE z$i 10]
  - advance: 40ms
  - {cmd: HRANDFIELD h0, expect: null}
  - {cmd: HRANDFIELD h1 -2 WITHVALUES, expect: []}
  - {cmd: SRANDMEMBER s0, expect: null}
  - {cmd: SRANDMEMBER s1 2, expect: []}
  - {cmd: ZRANDMEMBER z0, expect: null}
  - {cmd: ZRANDMEMBER z1 2 WITHSCORES, expect: []}
