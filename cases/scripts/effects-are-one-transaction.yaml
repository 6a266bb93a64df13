name: What a script reclaims and writes reaches a replica as one transaction
tags: [eval]
replicas: 1
steps:
  - SET k 5 PX 10
  - advance: 40ms
  - {cmd: [EVAL, "redis.call('INCR', KEYS[1]) return redis.call('PEXPIRE', KEYS[1], 60000)", 1, k], expect: 1}
  - {cmd: GET k, node: replica, expect: 1}
  - {cmd: PTTL k, node: replica, expect: 60000}
