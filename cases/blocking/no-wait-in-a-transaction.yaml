name: Inside a transaction, a blocking command answers a dead key with nil at once
tags: [blpop, blmove, bzpopmin]
steps:
  - RPUSH k x
  - PEXPIRE k 10
  - advance: 40ms
  - MULTI
  - BLPOP k 0
  - BLMOVE k dst LEFT LEFT 0
  - BZPOPMIN k 0
  - {cmd: EXEC, expect: [null, null, null]}
