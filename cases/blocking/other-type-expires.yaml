name: A client waits on while a key of another type comes and expires
tags: [blpop]
steps:
  - {cmd: BLPOP k 0, client: other, expect: [k, x]}
  - ZADD k 1 m
  - PEXPIRE k 10
  - advance: 1s
  - RPUSH k x
