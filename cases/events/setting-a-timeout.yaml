name: Each way of setting a timeout announces expire
tags: [expire, set, getex]
steps:
  - {cmd: SET k v, events: [set k]}
  - {cmd: EXPIRE k 60, events: [expire k]}
  - {cmd: PEXPIRE k 60000, events: [expire k]}
  - {cmd: EXPIREAT k 1700000060, events: [expire k]}
  - {cmd: PEXPIREAT k 1700000060000, events: [expire k]}
  - {cmd: GETEX k EX 60, events: [expire k]}
  - {cmd: SET k v EX 60, events: [set k, expire k]}
  - {cmd: SETEX k 60 v, events: [set k, expire k]}
  - {cmd: SET k v KEEPTTL, events: [set k]}
