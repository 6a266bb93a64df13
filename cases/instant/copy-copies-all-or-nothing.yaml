name: COPY of a key that dies meanwhile leaves no live copy
tags: [copy]
steps:
  - HSET a f v
  - PEXPIRE a 100
  - {cmd: COPY a b, takes: 1s, expect: {one_of: [1, 0]}}
  - {cmd: PTTL b, expect: -2}
