name: MIGRATE sends the time that each key has left, which the target counts on its own clock
tags: [migrate]
replicas: 1
steps:
  - promote: replica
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
  - SET permanent v
  - advance: 10ms
  - {jump: 1h, node: replica}
  - {cmd: 'MIGRATE @replica 0 "" 0 1000 KEYS string list permanent set zset hash', expect: OK}
  - {cmd: DBSIZE, expect: 0}
  - {cmd: PTTL string, node: replica, expect: 59991}
  - {cmd: PTTL list, node: replica, expect: 59992}
  - {cmd: PTTL set, node: replica, expect: 59993}
  - {cmd: PTTL zset, node: replica, expect: 59994}
  - {cmd: PTTL hash, node: replica, expect: 59995}
  - {cmd: PTTL permanent, node: replica, expect: -1}
  - {cmd: GET string, node: replica, expect: v}
  - {cmd: LRANGE list 0 -1, node: replica, expect: [a, b]}
  - {cmd: SMEMBERS set, node: replica, expect: [a, b]}
  - {cmd: ZSCORE zset a, node: replica, expect: '1.5'}
  - {cmd: HGETALL hash, node: replica, expect: [f, v]}
