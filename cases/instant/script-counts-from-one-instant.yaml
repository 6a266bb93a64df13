name: A timeout that a script sets has not run down by its next call
tags: [eval, pttl]
requires: [redis >= 7.2, valkey]
steps:
  - cmd: [EVAL, "redis.call('SET', KEYS[1], 'v', 'PX', 5000) return redis.call('PTTL', KEYS[1])", 1, k]
    takes: 1s
    expect: 5000
  - {cmd: PTTL k, expect: {one_of: [4000, 5000]}}
