name: A timeout that a script set before its error stays
tags: [eval]
steps:
  - SET k v
  - {cmd: [EVAL, "redis.call('PEXPIRE', KEYS[1], 60000) return redis.call('INCR', KEYS[1])", 1, k], error: ERR}
  - {cmd: PTTL k, expect: 60000}
