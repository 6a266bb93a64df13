name: XADD, XDEL, XTRIM and XSETID keep a stream's deadline, even when it is left empty
tags: [xadd, xdel, xtrim, xsetid, stream]
steps:
  - XADD k 1-1 f v
  - PEXPIRE k 60000
  - {cmd: XADD k 2-1 f v, expect: 2-1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XDEL k 1-1, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XTRIM k MAXLEN 0, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XSETID k 9-1, expect: OK}
  - {cmd: PTTL k, expect: 60000}
