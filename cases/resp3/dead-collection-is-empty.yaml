name: In RESP3, HGETALL and SMEMBERS of a dead key answer with an empty map and set
tags: [hgetall, smembers]
protocol: 3
steps:
  - HSET h f 1 g 2
  - PEXPIRE h 10
  - SADD s a b c
  - PEXPIRE s 10
  - advance: 40ms
  - {cmd: HGETALL h, expect: []}
  - {cmd: SMEMBERS s, expect: []}
