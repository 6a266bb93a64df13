name: On Valkey 9.1, HSETEX NX and XX ask whether the key exists
tags: [hsetex]
requires: [valkey >= 9.1]
steps:
  - {cmd: HSETEX h XX EX 60 FIELDS 1 f 1, expect: 0}
  - {cmd: HSETEX h NX EX 60 FIELDS 1 f 1, expect: 1}
  - {cmd: HSETEX h NX EX 30 FIELDS 1 g 2, expect: 0}
  - {cmd: HSETEX h XX EX 30 FIELDS 1 g 2, expect: 1}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60000, 30000]}
