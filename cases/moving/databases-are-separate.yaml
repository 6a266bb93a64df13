name: Keys of one name in two databases have separate timeouts
tags: [select]
steps:
  - SET k v PX 60000
  - SELECT 1
  - SET k v PX 20
  - advance: 200ms
  - {cmd: EXISTS k, expect: 0}
  - FLUSHDB
  - SELECT 0
  - {cmd: PTTL k, expect: 59800}
