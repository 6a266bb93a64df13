name: A read-only script reclaims a dead key, and cannot set a timeout
tags: [eval_ro]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 10
  - SET other v
  - advance: 40ms
  - {cmd: [EVAL_RO, "return redis.call('EXISTS', KEYS[1])", 1, k], expect: 0, events: [expired k]}
  - {cmd: [EVAL_RO, "return redis.call('EXPIRE', KEYS[1], 9)", 1, other], error: ERR}
  - {cmd: PTTL other, expect: -1}
