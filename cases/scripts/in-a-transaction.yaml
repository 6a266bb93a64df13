name: A script in a transaction sees the timeout that an earlier command set
tags: [eval, multi]
steps:
  - MULTI
  - SET k v PX 60000
  - cmd: [EVAL, "return redis.call('PERSIST', KEYS[1])", 1, k]
  - {cmd: EXEC, expect: [OK, 1]}
  - {cmd: PTTL k, expect: -1}
