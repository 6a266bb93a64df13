name: WATCH of a key that is already dead does not abort EXEC
tags: [watch, exec]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 10
  - advance: 40ms
  - WATCH k
  - MULTI
  - GET k
  - {cmd: EXEC, expect: [null]}
