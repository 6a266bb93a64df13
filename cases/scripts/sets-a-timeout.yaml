name: A timeout set by a script is an ordinary timeout
tags: [eval]
steps:
  - SET k v
  - {cmd: 'EVAL "return redis.call(''PEXPIRE'', KEYS[1], 60000)" 1 k', expect: 1}
  - {cmd: PTTL k, expect: 60000}
