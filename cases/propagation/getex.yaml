name: GETEX is sent as the change that it made
tags: [getex]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: GETEX k, propagates: []}
  - {cmd: GETEX k EX 60, propagates: [PEXPIREAT k 1700000060000]}
  - {cmd: GETEX k PERSIST, propagates: [PERSIST k]}
  - {cmd: GETEX k PERSIST, propagates: []}
