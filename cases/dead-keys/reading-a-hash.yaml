name: Every read of a dead hash finds it missing
tags: [reads]
steps:
  - repeat: 8
    steps:
      - HSET k$i f 1 g 2
      - PEXPIRE k$i 10
  - advance: 40ms
  - {cmd: HLEN k0, expect: 0}
  - {cmd: HGET k1 f, expect: null}
  - {cmd: HMGET k2 f, expect: [null]}
  - {cmd: HEXISTS k3 f, expect: 0}
  - {cmd: HSTRLEN k4 f, expect: 0}
  - {cmd: HKEYS k5, expect: []}
  - {cmd: HVALS k6, expect: []}
  - {cmd: HGETALL k7, expect: []}
