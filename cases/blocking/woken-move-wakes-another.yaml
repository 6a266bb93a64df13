name: A woken BLMOVE wakes a client that waits for its destination, and each is propagated as a plain command
tags: [blmove, blpop]
steps:
  - {cmd: BLPOP dst 0, client: a, expect: [dst, x]}
  - {cmd: BLMOVE src dst LEFT RIGHT 0, client: b, expect: x}
  - RPUSH src x
  - {cmd: EXISTS src dst, expect: 0}
