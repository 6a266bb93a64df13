name: MSETEX without a timeout leaves none on its later keys, live or dead
tags: [msetex]
requires: [redis >= 8.4, valkey >= 9.1]
steps:
  - SET live old PX 60000
  - SET dead old PX 10
  - advance: 40ms
  - {cmd: MSETEX 3 a 1 live 2 dead 3, expect: 1}
  - {cmd: PTTL live, expect: -1}
  - {cmd: PTTL dead, expect: -1}
