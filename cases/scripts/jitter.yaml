name: A timeout with jitter from a seeded `math.random` is the same on every server
tags: [eval]
steps:
  - SET k v
  - cmd: [EVAL, "math.randomseed(5) return redis.call('EXPIRE', KEYS[1], math.random(1000))", 1, k]
  - {cmd: PTTL k, expect: 525000}
  - cmd: [EVAL, "return redis.call('EXPIRE', KEYS[1], math.random(1000))", 1, k]
