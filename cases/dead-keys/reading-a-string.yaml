name: Every read of a dead string finds it missing
tags: [reads]
steps:
  - repeat: 3
    steps:
      - SET k$i 10 PX 10
  - advance: 40ms
  - {cmd: STRLEN k0, expect: 0}
  - {cmd: GETRANGE k1 0 -1, expect: ""}
  - {cmd: GETBIT k2 2, expect: 0}
