name: expires follows a timeout through RENAME, COPY, MOVE and SWAPDB
tags: [info, rename, copy, move, swapdb]
steps:
  - SET a v EX 100
  - SET b v
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 1]}}
  - EXPIRE a 200
  - RENAME a b
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 1]}}
  - COPY b c
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 2]}}
  - MOVE c 1
  - {cmd: INFO keyspace, expect: {field: [db1.expires, 1]}}
  - SET plain v
  - RENAME plain b
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 0]}}
  - SWAPDB 0 1
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 1]}}
  - {cmd: INFO keyspace, expect: {field: [db1.expires, 0]}}
