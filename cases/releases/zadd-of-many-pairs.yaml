name: Releases differ in whether a repeated member makes a sorted set large, which keeps its deadline
tags: [zadd, zscan]
config: {zset-max-ziplist-entries: 1}
steps:
  - ZADD z 1 m
  - PEXPIRE z 60000
  - ZADD z 2 m 0.1 m
  - ZSCAN z 0 COUNT 100
  - {cmd: PTTL z, expect: 60000}
