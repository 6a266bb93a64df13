name: The background cycle reclaims a key that nobody touches
tags: [tick]
steps:
  - SET k v PX 20
  - {advance: 49ms, events: []}
  - {cmd: DBSIZE, expect: 1}
  - {advance: 1ms, events: [expired k]}
  - {cmd: DBSIZE, expect: 0}
