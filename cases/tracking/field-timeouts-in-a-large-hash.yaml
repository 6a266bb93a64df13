name: A change of a field's timeout invalidates a large hash, and a refusal does not
tags: [tracking, fields, hexpire, hpersist]
requires: [redis >= 7.4, valkey >= 9.0]
protocol: 3
steps:
  - HSET h f 1 g 2 i a-value-that-is-too-long-for-a-listpack-and-so-makes-its-hash-a-table
  - {cmd: CLIENT TRACKING ON BCAST, client: cache}
  - HPERSIST h FIELDS 1 f
  - HEXPIRE h 100 XX FIELDS 2 f missing
  - {cmd: PING, client: cache, pushes: []}
  - HEXPIRE h 100 FIELDS 2 f g
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HPERSIST h FIELDS 1 f
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HINCRBY h g 1
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HINCRBYFLOAT h g 1
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HSET h g 1
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HSETNX h j 1
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HDEL h j
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HEXPIRE h 0 FIELDS 1 f
  - {cmd: PING, client: cache, pushes: [invalidate h]}
  - HEXPIRE h 0 FIELDS 2 g i
  - {cmd: PING, client: cache, pushes: [invalidate h]}
