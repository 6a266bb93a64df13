name: A script never waits, and old releases refuse it the blocking pops
tags: [blpop, eval]
steps:
  - {cmd: 'EVAL "return type(redis.pcall(''BLPOP'', KEYS[1], 0))" 1 k', expect: {one_of: [boolean, table]}}
  - RPUSH k x
  - {cmd: LLEN k, expect: 1}
