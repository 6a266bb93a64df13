name: GETSET, GETEX, GETDEL and SET GET on a list fail and leave its timeout
tags: [getset, getex, getdel, set, get]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - {cmd: GETSET k v, error: WRONGTYPE}
  - {cmd: GETEX k PERSIST, error: WRONGTYPE}
  - {cmd: GETDEL k, error: WRONGTYPE}
  - {cmd: SET k v GET, error: WRONGTYPE}
  - {cmd: PTTL k, expect: 60000}
