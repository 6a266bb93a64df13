name: The cycle reclaims nothing while all clients are paused
tags: [pause]
steps:
  - SET k v PX 10
  - CLIENT PAUSE 1010 ALL
  - advance: 1s
  - advance: 20ms
  - {cmd: DBSIZE, expect: 1}
  - advance: 100ms
  - {cmd: DBSIZE, expect: 0}
