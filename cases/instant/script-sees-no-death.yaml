name: No key dies between the calls of a script
tags: [eval]
steps:
  - SET k v PX 100
  - cmd: [EVAL, "return {redis.call('EXISTS', KEYS[1]), redis.call('EXISTS', KEYS[1])}", 1, k]
    takes: 1s
    expect: {one_of: [[1, 1], [0, 0]]}
