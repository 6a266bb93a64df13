name: BLPOP passes over a dead list
tags: [blpop]
steps:
  - RPUSH live x
  - RPUSH k a b c
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: BLPOP k live 1, expect: [live, x]}
