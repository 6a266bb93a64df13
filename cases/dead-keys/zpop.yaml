name: ZPOPMIN and ZPOPMAX take nothing from a dead sorted set
tags: [zpopmin, zpopmax]
steps:
  - {repeat: 2, steps: [ZADD k$i 1 a 2 b, PEXPIRE k$i 10]}
  - advance: 40ms
  - {cmd: ZPOPMIN k0, expect: []}
  - {cmd: ZPOPMAX k1 2, expect: []}
