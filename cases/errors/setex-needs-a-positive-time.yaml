name: SETEX and PSETEX refuse a time of zero or less, and change nothing
tags: [setex, psetex]
steps:
  - SET k old PX 60000
  - {cmd: SETEX k 0 new, error: ERR invalid expire time}
  - {cmd: SETEX k -1 new, error: ERR invalid expire time}
  - {cmd: PSETEX k 0 new, error: ERR invalid expire time}
  - {cmd: PSETEX k -1 new, error: ERR invalid expire time}
  - {cmd: SETEX k ten new, error: ERR value is not an integer}
  - {cmd: GET k, expect: old}
  - {cmd: PTTL k, expect: 60000}
