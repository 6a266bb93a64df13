name: A Lua number is a timeout if it is whole
tags: [eval]
errors: allowed
steps:
  - SET k v
  - {cmd: [EVAL, "return redis.call('PEXPIRE', KEYS[1], 1.5 * 40000)", 1, k], expect: 1}
  - {cmd: [EVAL, "return redis.call('PEXPIRE', KEYS[1], 0.5)", 1, k], error: ERR}
  - {cmd: PTTL k, expect: 60000}
  - cmd: [EVAL, "return redis.call('PEXPIRE', KEYS[1], 100000000)", 1, k]
