name: A script sees a key through its last millisecond
tags: [eval, boundary]
steps:
  - SET k v PX 20
  - advance: 20ms
  - {cmd: 'EVAL "return redis.call(''PTTL'', KEYS[1])" 1 k', expect: 0}
  - advance: 1ms
  - {cmd: 'EVAL "return redis.call(''PTTL'', KEYS[1])" 1 k', expect: -2}
