name: In RESP3, GET, MGET and LPOP of a dead key answer with null
tags: [get, mget, lpop]
protocol: 3
steps:
  - SET a v PX 10
  - SET b v PX 10
  - RPUSH c a b c
  - PEXPIRE c 10
  - advance: 40ms
  - {cmd: GET a, expect: null}
  - {cmd: MGET b, expect: [null]}
  - {cmd: LPOP c 2, expect: null}
