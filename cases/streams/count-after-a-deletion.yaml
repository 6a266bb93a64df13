name: A group's count of entries once it has read past one that was deleted
tags: [xinfo, xdel, xreadgroup, stream]
requires: [redis >= 7.0, valkey]
steps:
  - XADD k 1-1 f v
  - XADD k 2-1 f v
  - XADD k 3-1 f v
  - XGROUP CREATE k g 1-1 ENTRIESREAD 1
  - {cmd: XDEL k 2-1, expect: 1}
  - {cmd: XREADGROUP GROUP g a NOACK STREAMS k >, expect: [[k, [[3-1, [f, v]]]]]}
  - XINFO GROUPS k
