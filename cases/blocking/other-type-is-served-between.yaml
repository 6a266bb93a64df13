name: Clients of a list keep their order when a sorted set's client is served between them, except in Redis 6.2
tags: [blpop, bzpopmin]
steps:
  - {cmd: BLPOP k 0, client: a}
  - {cmd: BZPOPMIN k 0, client: b, expect: [k, m, 1]}
  - {cmd: BLPOP k 0, client: c}
  - ZADD k 1 m
  - RPUSH k x y
  - {cmd: EXISTS k, expect: 0}
