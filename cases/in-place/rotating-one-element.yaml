name: LMOVE and RPOPLPUSH of a one-element list onto itself keep its deadline
tags: [lmove, rpoplpush]
steps:
  - RPUSH k a
  - PEXPIRE k 60000
  - {cmd: LMOVE k k LEFT RIGHT, expect: a}
  - {cmd: RPOPLPUSH k k, expect: a}
  - {cmd: PTTL k, expect: 60000}
