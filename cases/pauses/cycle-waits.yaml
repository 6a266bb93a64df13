name: The cycle reclaims nothing until CLIENT UNPAUSE
tags: [pause]
steps:
  - SET k v PX 10
  - CLIENT PAUSE 60000 WRITE
  - advance: 1s
  - {cmd: DBSIZE, expect: 1}
  - CLIENT UNPAUSE
  - {advance: 100ms, events: [expired k]}
  - {cmd: DBSIZE, expect: 0}
