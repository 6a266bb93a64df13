name: A hash whose only field is dead shows nothing to HGETALL, HGET or HMGET
description: >-
  The key exists until the field is reclaimed, which a read does on Redis and not on Valkey.
tags: [hgetall, hget, hmget]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: off
steps:
  - HSET a f 1
  - HPEXPIRE a 10 FIELDS 1 f
  - HSET b f 1
  - HPEXPIRE b 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HGETALL a, expect: []}
  - EXISTS a
  - {cmd: HGET a f, expect: null}
  - EXISTS a
  - {cmd: HMGET b f, expect: [null]}
  - EXISTS b
