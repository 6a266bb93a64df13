name: A group's count and lag once entries that it had not read are gone
tags: [xinfo, xtrim, xdel, xsetid, stream]
requires: [redis >= 7.0, valkey]
errors: allowed
steps:
  - XADD k 1-1 f v
  - XADD k 2-1 f v
  - XADD k 3-1 f v
  - XADD k 4-1 f v
  - XADD k 5-1 f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a COUNT 1 STREAMS k >
  - {cmd: XTRIM k MAXLEN 3, expect: 2}
  - XINFO GROUPS k
  - XREADGROUP GROUP g a COUNT 1 STREAMS k >
  - XGROUP CREATE k h 1-1
  - XGROUP CREATE k i 0 ENTRIESREAD 99
  - {cmd: XDEL k 3-1 5-1, expect: 2}
  - XGROUP CREATE k j 2-1 ENTRIESREAD 1
  - XINFO GROUPS k
  - XSETID k 4-1
  - XINFO GROUPS k
