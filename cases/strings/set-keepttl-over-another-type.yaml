name: SET KEEPTTL keeps the deadline of the list that it replaces
tags: [set]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - {cmd: SET k v KEEPTTL, expect: OK}
  - {cmd: TYPE k, expect: string}
  - {cmd: PTTL k, expect: 60000}
