name: A client is still waiting at exactly its timeout, and has been answered 1 ms later
tags: [blpop]
steps:
  - {cmd: BLPOP k 1, client: served, expect: [k, a]}
  - {cmd: BLPOP k 1, client: late, expect: null}
  - advance: 1s
  - RPUSH k a
  - advance: 1ms
  - RPUSH k b
  - {cmd: LRANGE k 0 -1, expect: [b]}
