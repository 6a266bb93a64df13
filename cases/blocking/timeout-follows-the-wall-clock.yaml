name: Setting the clock back lengthens a wait, and setting it forward ends one
tags: [blpop]
steps:
  - {cmd: BLPOP k 1, client: a, expect: [k, x]}
  - jump: -1h
  - advance: 2s
  - RPUSH k x
  - {cmd: BLPOP k 60, client: a, expect: null}
  - jump: 1h
  - RPUSH k y
  - {cmd: LLEN k, expect: 1}
