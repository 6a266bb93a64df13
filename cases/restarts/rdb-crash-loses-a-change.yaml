name: After a crash a key has the deadline that it had at the last SAVE
tags: [save, rdb]
persistence: rdb
steps:
  - SET k v EX 100
  - SAVE
  - PERSIST k
  - crash: primary
  - advance: 40s
  - start: primary
  - {cmd: PTTL k, expect: 60000}
