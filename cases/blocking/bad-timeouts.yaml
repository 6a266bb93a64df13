name: A bad timeout is refused before any key is popped
tags: [blpop]
steps:
  - RPUSH k x
  - {cmd: BLPOP k -1, expect: {error: ERR}}
  - {cmd: BLPOP k soon, expect: {error: ERR}}
  - {cmd: BLPOP k 1e30, expect: {error: ERR}}
  - {cmd: LLEN k, expect: 1}
