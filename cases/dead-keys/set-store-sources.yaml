name: SUNIONSTORE, SINTERSTORE and SDIFFSTORE take a dead source as empty
tags: [sunionstore, sinterstore, sdiffstore, store]
steps:
  - SADD live a x
  - repeat: 3
    steps:
      - SADD k$i a b
      - PEXPIRE k$i 10
  - advance: 40ms
  - {cmd: SUNIONSTORE dst live k0, expect: 2}
  - {cmd: SINTERSTORE dst live k1, expect: 0}
  - {cmd: SDIFFSTORE dst live k2, expect: 2}
