name: A script's relative timeout is sent as a deadline
tags: [eval]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - cmd: 'EVAL "return redis.call(''EXPIRE'', KEYS[1], 60)" 1 k'
    propagates: [PEXPIREAT k 1700000060000]
