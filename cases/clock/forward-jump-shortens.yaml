name: Setting the clock forward shortens what is left
tags: [jump]
steps:
  - SET k v EX 1000
  - jump: 400s
  - {cmd: PTTL k, expect: 600000}
