name: EXPIRE works on every type of value
tags: [expire]
steps:
  - SET a v
  - RPUSH b x
  - SADD c x
  - ZADD d 1 x
  - HSET e f x
  - {cmd: PEXPIRE a 20, expect: 1}
  - {cmd: PEXPIRE b 20, expect: 1}
  - {cmd: PEXPIRE c 20, expect: 1}
  - {cmd: PEXPIRE d 20, expect: 1}
  - {cmd: PEXPIRE e 20, expect: 1}
  - advance: 200ms
  - {cmd: EXISTS a b c d e, expect: 0}
