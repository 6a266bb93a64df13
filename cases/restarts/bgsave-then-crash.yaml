name: Keys of every type that BGSAVE wrote die while the server is down
tags: [rdb, bgsave]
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
  - SET survivor v PX 100000
  - BGSAVE
  - PERSIST string
  - crash: primary
  - advance: 70s
  - start: primary
  - {cmd: DBSIZE, expect: 1}
  - {cmd: EXISTS string list set zset hash, expect: 0}
  - {cmd: PTTL survivor, expect: 30000}
