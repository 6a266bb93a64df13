name: LINSERT and LMOVE keep the deadline at either end of a list
tags: [linsert, lmove]
steps:
  - RPUSH k a b
  - PEXPIRE k 60000
  - {cmd: LINSERT k AFTER b c, expect: 3}
  - {cmd: LMOVE k k RIGHT LEFT, expect: c}
  - {cmd: LRANGE k 0 -1, expect: [c, a, b]}
  - {cmd: PTTL k, expect: 60000}
