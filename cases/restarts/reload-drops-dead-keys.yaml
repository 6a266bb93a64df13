name: DEBUG RELOAD leaves out dead keys of every type, and keeps one in its last millisecond
tags: [rdb, reload, boundary]
active_expiry: off
steps:
  - SET string v
  - RPUSH list a b
  - SADD set a b
  - ZADD zset 1.5 a
  - HSET hash f v
  - PEXPIRE string 11
  - PEXPIRE list 12
  - PEXPIRE set 13
  - PEXPIRE zset 14
  - PEXPIRE hash 15
  - SET due v PX 16
  - advance: 16ms
  - DEBUG RELOAD
  - {cmd: DBSIZE, expect: 1}
  - {cmd: PTTL due, expect: 0}
  - advance: 1ms
  - DEBUG RELOAD
  - {cmd: DBSIZE, expect: 0}
