name: LPOP with a count answers one kind of nil or the other for a dead list
tags: [lpop]
steps:
  - RPUSH k a b c
  - PEXPIRE k 10
  - advance: 40ms
  - {cmd: LPOP k 2, expect: null}
