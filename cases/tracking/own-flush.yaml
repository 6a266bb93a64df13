name: A client that flushes is told so, before or after its reply by release
tags: [tracking, flushall]
requires: [redis >= 7.2, valkey]
protocol: 3
steps:
  - CLIENT TRACKING ON
  - SET a v EX 100
  - FLUSHALL SYNC
  - {cmd: PTTL a, expect: -2}
  - {cmd: PING, pushes: []}
