name: A replica is sent the pop of a woken client, and keeps the list's deadline
tags: [blpop]
replicas: 1
steps:
  - {cmd: BLPOP k 0, client: other, expect: [k, a]}
  - MULTI
  - RPUSH k a b
  - PEXPIRE k 60000
  - EXEC
  - {cmd: LRANGE k 0 -1, node: replica, expect: [b]}
  - {cmd: PTTL k, node: replica, expect: 60000}
