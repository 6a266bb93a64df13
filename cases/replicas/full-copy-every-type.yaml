name: A full copy brings the deadline of every type, and dead keys too
tags: [replica, resync]
replicas: 1
active_expiry: off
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
  - SET dead v PX 5
  - advance: 10ms
  - {follow: primary, node: replica, expect: full}
  - {cmd: PTTL string, node: replica, expect: 59991}
  - {cmd: PTTL list, node: replica, expect: 59992}
  - {cmd: PTTL set, node: replica, expect: 59993}
  - {cmd: PTTL zset, node: replica, expect: 59994}
  - {cmd: PTTL hash, node: replica, expect: 59995}
  - {cmd: DBSIZE, node: replica, expect: 6}
  - {cmd: GET dead, node: replica, expect: null}
  - GET dead
  - {cmd: DBSIZE, node: replica, expect: 5}
