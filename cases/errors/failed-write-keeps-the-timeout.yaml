name: A write that fails leaves the timeout as it was
tags: [incr, lpush, hset]
steps:
  - SET k text PX 60000
  - {cmd: INCR k, error: ERR value is not an integer}
  - {cmd: LPUSH k a, error: WRONGTYPE}
  - {cmd: HSET k f v, error: WRONGTYPE}
  - {cmd: SET k v NX XX, error: ERR syntax error}
  - {cmd: PTTL k, expect: 60000}
