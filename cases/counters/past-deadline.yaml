name: Whether a key that is given a deadline in the past counts as expired differs by release
tags: [info, expire, getex]
steps:
  - MSET a v b v c v stays v
  - EXPIRE a -1
  - INFO stats
  - GETEX b PXAT 1
  - INFO stats
  - SET c v PXAT 1
  - EXISTS c
  - INFO stats
  - {cmd: INFO keyspace, expect: {field: [db0.keys, 1]}}
