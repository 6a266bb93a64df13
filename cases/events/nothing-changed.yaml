name: An EXPIRE that changes nothing announces nothing
tags: [expire]
requires: [redis >= 7.0, valkey]
steps:
  - {cmd: EXPIRE k 60, expect: 0, events: []}
  - SET k v
  - {cmd: EXPIRE k 60 XX, expect: 0, events: []}
