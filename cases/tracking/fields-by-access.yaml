name: A hash is invalidated when a read reclaims a field
tags: [tracking, fields]
requires: [redis >= 7.4]
protocol: 3
active_expiry: off
steps:
  - HSET small f 1 g 2
  - HSET large f 1 g a-value-that-is-too-long-for-a-listpack-and-so-makes-its-hash-a-table
  - HPEXPIRE small 10 FIELDS 2 f g
  - HPEXPIRE large 10 FIELDS 2 f g
  - {cmd: CLIENT TRACKING ON BCAST, client: cache}
  - advance: 40ms
  - HGETALL small
  - {cmd: PING, client: cache, pushes: []}
  - HGET small f
  - {cmd: PING, client: cache, pushes: [invalidate small]}
  - HMGET large f
  - {cmd: PING, client: cache, pushes: [invalidate large]}
  - HMGET small g
  - {cmd: PING, client: cache, pushes: [invalidate small]}
  - HEXISTS large g
  - {cmd: PING, client: cache, pushes: [invalidate large]}
