name: A source emptied by LMOVE or SMOVE does not pass its timeout on
tags: [lmove, smove]
steps:
  - RPUSH l a
  - PEXPIRE l 60000
  - {cmd: LMOVE l l2 LEFT LEFT, expect: a}
  - {cmd: PTTL l, expect: -2}
  - {cmd: PTTL l2, expect: -1}
  - SADD s a
  - PEXPIRE s 60000
  - {cmd: SMOVE s s2 a, expect: 1}
  - {cmd: PTTL s, expect: -2}
  - {cmd: PTTL s2, expect: -1}
