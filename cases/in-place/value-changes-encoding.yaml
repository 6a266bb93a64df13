name: A value that outgrows its compact encoding keeps its deadline
tags: [sadd, hset, zadd]
steps:
  - SADD s 1
  - PEXPIRE s 60000
  - HSET h f v
  - PEXPIRE h 60000
  - ZADD z 1 a
  - PEXPIRE z 60000
  - SADD s xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - HSET h f xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - ZADD z 2 xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - {cmd: PTTL s, expect: 60000}
  - {cmd: PTTL h, expect: 60000}
  - {cmd: PTTL z, expect: 60000}
