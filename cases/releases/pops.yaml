name: Releases differ in how they propagate SPOP, and in whether popping none reclaims a dead key
tags: [spop, zpopmin]
config: {lazyfree-lazy-server-del: "yes"}
steps:
  - SADD s a b c
  - SPOP s 2
  - SPOP s 2
  - ZADD z 1 a
  - PEXPIRE z 10
  - advance: 40ms
  - {cmd: ZPOPMIN z 0, expect: []}
