name: Reading a hash does not move its deadline
tags: [reads]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: HLEN k, expect: 2}
  - {cmd: HGET k f, expect: 1}
  - {cmd: HMGET k f, expect: [1]}
  - {cmd: HEXISTS k f, expect: 1}
  - {cmd: HSTRLEN k f, expect: 1}
  - {cmd: HKEYS k, expect: [f, g]}
  - {cmd: HVALS k, expect: [1, 2]}
  - {cmd: HGETALL k, expect: [f, 1, g, 2]}
  - {cmd: PTTL k, expect: 59990}
