name: Setting, clearing or passing a timeout invalidates the key, and a refusal does not
tags: [tracking, expire, persist, getex]
protocol: 3
steps:
  - SET a v
  - {cmd: CLIENT TRACKING ON BCAST, client: cache}
  - PERSIST a
  - GETEX a PERSIST
  - EXPIRE missing 100
  - {cmd: PING, client: cache, pushes: []}
  - EXPIRE a 100
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - PERSIST a
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - GETEX a EX 100
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - GETEX a
  - {cmd: PING, client: cache, pushes: []}
  - GETEX a PERSIST
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - GETEX a PXAT 1
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - SETEX a 100 v
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - PEXPIREAT a 1
  - {cmd: PING, client: cache, pushes: [invalidate a]}
