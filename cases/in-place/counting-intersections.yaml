name: SINTERCARD and ZINTERCARD move no deadline
tags: [sintercard, zintercard, reads]
requires: [redis >= 7.0, valkey]
steps:
  - SADD k a b c
  - SADD j a b
  - PEXPIRE k 60000
  - PEXPIRE j 50000
  - {cmd: SINTERCARD 2 k j LIMIT 1, expect: 1}
  - {cmd: ZINTERCARD 2 k j LIMIT 1, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: PTTL j, expect: 50000}
