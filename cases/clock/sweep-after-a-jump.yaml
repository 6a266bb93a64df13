name: The tick after a forward jump reclaims what the jump killed
tags: [jump, tick]
steps:
  - SET k v EX 1000
  - jump: 2000s
  - {cmd: DBSIZE, expect: 1}
  - {advance: 100ms, events: [expired k]}
