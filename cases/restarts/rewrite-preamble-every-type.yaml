name: An AOF that is rewritten with an RDB preamble keeps the deadline of every type
tags: [aof, rewrite]
persistence: aof
steps:
  - SET string v
  - RPUSH list a b
  - SADD set a b
  - ZADD zset 1.5 a
  - HSET hash f v
  - PEXPIRE string 60001
  - PEXPIRE list 60002
  - PEXPIRE set 60003
  - PEXPIRE zset 60004
  - PEXPIRE hash 60005
  - MSET permanent1 v permanent2 v permanent3 v permanent4 v
  - SET distant v PXAT 8000000000123
  - advance: 10ms
  - BGREWRITEAOF
  - advance: 10ms
  - DEBUG LOADAOF
  - {cmd: PTTL string, expect: 59981}
  - {cmd: PTTL list, expect: 59982}
  - {cmd: PTTL set, expect: 59983}
  - {cmd: PTTL zset, expect: 59984}
  - {cmd: PTTL hash, expect: 59985}
  - {cmd: PTTL permanent1, expect: -1}
  - {cmd: PTTL permanent2, expect: -1}
  - {cmd: PTTL permanent3, expect: -1}
  - {cmd: PTTL permanent4, expect: -1}
  - {cmd: PTTL distant, expect: 6300000000103}
  - {cmd: GET string, expect: v}
  - {cmd: LRANGE list 0 -1, expect: [a, b]}
  - {cmd: SMEMBERS set, expect: [a, b]}
  - {cmd: ZSCORE zset a, expect: '1.5'}
  - {cmd: HGETALL hash, expect: [f, v]}
