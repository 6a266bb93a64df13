name: Every form of EXPIRE is sent as PEXPIREAT
tags: [expire, pexpireat]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIRE k 60, propagates: [PEXPIREAT k 1700000060000]}
  - {cmd: PEXPIRE k 60000, propagates: [PEXPIREAT k 1700000060000]}
  - {cmd: EXPIREAT k 1700000060, propagates: [PEXPIREAT k 1700000060000]}
  - {cmd: PEXPIREAT k 1700000060000, propagates: [PEXPIREAT k 1700000060000]}
