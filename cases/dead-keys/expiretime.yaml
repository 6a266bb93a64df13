name: EXPIRETIME finds a dead key missing
tags: [expiretime]
requires: [redis >= 7.0, valkey]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: EXPIRETIME k, expect: -2}
