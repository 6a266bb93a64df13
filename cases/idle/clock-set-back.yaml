name: An idle time wraps around when the clock is set back, and the deadline stays
tags: [object]
steps:
  - SET a v EX 100
  - jump: -10s
  - OBJECT IDLETIME a
  - {cmd: PTTL a, expect: 110000}
