name: On Valkey, HPEXPIREAT accepts any 64-bit deadline
tags: [hpexpireat, fields, overflow, boundary]
requires: [valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - {cmd: HPEXPIREAT h 9223372036854775807 FIELDS 1 f, expect: [1]}
  - {cmd: HPEXPIRETIME h FIELDS 1 f, expect: [9223372036854775807]}
