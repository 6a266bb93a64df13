name: LMPOP and BLMPOP keep the list's deadline
tags: [lmpop, blmpop]
requires: [redis >= 7.0, valkey]
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - {cmd: LMPOP 1 k LEFT, expect: [k, [a]]}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: BLMPOP 1 1 k RIGHT, expect: [k, [c]]}
  - {cmd: PTTL k, expect: 60000}
