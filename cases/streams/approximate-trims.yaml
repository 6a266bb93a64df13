name: A trim with ~ removes whole nodes of 100 entries, and no more than LIMIT
tags: [xadd, xtrim, stream]
steps:
  - {repeat: 102, steps: [XADD k $i-1 f v]}
  - {cmd: XTRIM k MAXLEN ~ 3, expect: 0}
  - {cmd: XTRIM k MAXLEN ~ 1 LIMIT 99, expect: 0}
  - {cmd: XTRIM k MINID ~ 101, expect: 100}
  - XADD k MAXLEN ~ 1 200-1 f v
  - {cmd: XLEN k, expect: 3}
  - XADD k MAXLEN ~ 0 LIMIT 1 201-1 f v
  - {cmd: XLEN k, expect: 4}
