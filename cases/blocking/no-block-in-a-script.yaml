name: XREAD with BLOCK does not wait in a script, and old releases refuse it
tags: [xread, eval]
steps:
  - {cmd: 'EVAL "return type(redis.pcall(''XREAD'', ''BLOCK'', 0, ''STREAMS'', KEYS[1], 0))" 1 k', expect: {one_of: [boolean, table]}}
