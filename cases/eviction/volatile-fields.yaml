name: A timeout on a field does not make its hash volatile, and an evicted hash takes its fields along
tags: [maxmemory, fields]
requires: [redis >= 7.4, valkey >= 9.0]
errors: allowed
config: {maxmemory-policy: volatile-ttl}
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 100 FIELDS 1 f
  - {cmd: CONFIG SET maxmemory 1, events: []}
  - HPEXPIRE h 200 FIELDS 1 g
  - {cmd: EXPIRE h 100, events: [expire h, evicted h]}
  - {advance: 1s, events: []}
  - {cmd: INFO stats, expect: {field: [evicted_keys, 1]}}
