name: A write that keeps, carries or ends a timeout invalidates each key that it changes
tags: [tracking, rename, copy, move, restore]
protocol: 3
steps:
  - SET a 1 EX 100
  - {cmd: DUMP a, save: payload}
  - {cmd: CLIENT TRACKING ON BCAST, client: cache}
  - SET a 2 KEEPTTL
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - INCR a
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - INCRBYFLOAT a 1
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - APPEND a 0
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - SETRANGE a 0 1
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - RENAME a b
  - {cmd: PING, client: cache, pushes: [invalidate a, invalidate b]}
  - COPY b c
  - {cmd: PING, client: cache, pushes: [invalidate c]}
  - MOVE c 1
  - {cmd: PING, client: cache, pushes: [invalidate c]}
  - GETDEL b
  - {cmd: PING, client: cache, pushes: [invalidate b]}
  - cmd: [RESTORE, a, 1000, {saved: payload}]
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - cmd: [RESTORE, a, 1, {saved: payload}, ABSTTL, REPLACE]
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - SET a v EX 100
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - DEL a
  - {cmd: PING, client: cache, pushes: [invalidate a]}
