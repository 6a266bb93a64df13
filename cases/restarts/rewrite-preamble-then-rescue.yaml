name: A key in an AOF that is rewritten with an RDB preamble is loaded past its deadline, for the commands that follow it
tags: [aof, rewrite]
persistence: aof
active_expiry: off
steps:
  - SET rescued 1 PX 100
  - SET changed 1 PX 100
  - SET dead v PX 10
  - advance: 20ms
  - BGREWRITEAOF
  - PERSIST rescued
  - INCR changed
  - advance: 1s
  - DEBUG LOADAOF
  - {cmd: GET rescued, expect: 1}
  - {cmd: PTTL rescued, expect: -1}
  - {cmd: GET changed, expect: null}
  - {cmd: GET dead, expect: null}
