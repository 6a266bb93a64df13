name: A key that was reclaimed before a rewrite does not come back when the clock is set back
description: The file is then empty, and Redis 6.2 answers DEBUG LOADAOF with an error.
tags: [aof, rewrite, defect]
persistence: aof
errors: allowed
steps:
  - SET k v PX 10
  - advance: 1s
  - {cmd: GET k, expect: null}
  - {cmd: CONFIG SET aof-use-rdb-preamble no, expect: OK}
  - BGREWRITEAOF
  - jump: -1s
  - DEBUG LOADAOF
  - {cmd: GET k, expect: null}
