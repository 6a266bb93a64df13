name: A hash is invalidated when the cycle reclaims a field, and again with its last one
tags: [tracking, fields]
requires: [redis >= 7.4, valkey >= 9.0]
protocol: 3
steps:
  - HSET small f 1 g 2
  - HSET large f 1 g a-value-that-is-too-long-for-a-listpack-and-so-makes-its-hash-a-table
  - HPEXPIRE small 100 FIELDS 1 f
  - HPEXPIRE large 100 FIELDS 1 f
  - HPEXPIRE small 1500 FIELDS 1 g
  - HPEXPIRE large 1500 FIELDS 1 g
  - {cmd: CLIENT TRACKING ON BCAST, client: cache}
  - advance: 60ms
  - {cmd: PING, client: cache, pushes: []}
  - advance: 940ms
  - {cmd: PING, client: cache, pushes: [invalidate large, invalidate small]}
  - advance: 1s
  - {cmd: PING, client: cache, pushes: [invalidate large, invalidate small]}
