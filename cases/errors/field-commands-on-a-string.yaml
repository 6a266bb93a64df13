name: HEXPIRE and HTTL refuse a key that is not a hash
tags: [hexpire, httl, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - SET k v PX 60000
  - {cmd: HEXPIRE k 30 FIELDS 1 f, error: WRONGTYPE}
  - {cmd: HTTL k FIELDS 1 f, error: WRONGTYPE}
  - {cmd: PTTL k, expect: 60000}
