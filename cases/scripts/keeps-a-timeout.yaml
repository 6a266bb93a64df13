name: A script that changes a value in place keeps its deadline
tags: [eval]
steps:
  - SET k 1 PX 60000
  - advance: 10ms
  - {cmd: 'EVAL "return redis.call(''INCR'', KEYS[1])" 1 k', expect: 2}
  - {cmd: PTTL k, expect: 59990}
