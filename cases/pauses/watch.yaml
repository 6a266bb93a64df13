name: A watched key that dies during a pause aborts the transaction, though it is not reclaimed
tags: [pause, watch]
steps:
  - SET k v PX 10
  - WATCH k
  - CLIENT PAUSE 60000 WRITE
  - advance: 1s
  - MULTI
  - GET k
  - {cmd: EXEC, expect: null}
  - {cmd: DBSIZE, expect: 1}
