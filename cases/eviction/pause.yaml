name: A paused server evicts nothing until the pause ends
tags: [maxmemory, pause]
config: {maxmemory-policy: volatile-random}
steps:
  - SET a v EX 100
  - CLIENT PAUSE 10000 WRITE
  - CONFIG SET maxmemory 1
  - {cmd: EXISTS a, expect: 1}
  - CLIENT UNPAUSE
  - {cmd: EXISTS a, expect: 0}
