name: A timeout under a millisecond is rounded up, where old releases wait for ever
tags: [blpop]
steps:
  - {cmd: BLPOP k 0.0001, client: other}
  - advance: 1s
  - {cmd: RPUSH k x, expect: 1}
