name: ZUNIONSTORE, ZINTERSTORE, ZDIFFSTORE and ZRANGESTORE take a dead source as empty
tags: [zunionstore, zinterstore, zdiffstore, zrangestore, store]
steps:
  - ZADD live 1 a 2 x
  - repeat: 4
    steps:
      - ZADD k$i 1 a 2 b
      - PEXPIRE k$i 10
  - advance: 40ms
  - {cmd: ZUNIONSTORE dst 2 live k0, expect: 2}
  - {cmd: ZINTERSTORE dst 2 live k1, expect: 0}
  - {cmd: ZDIFFSTORE dst 2 live k2, expect: 2}
  - {cmd: ZRANGESTORE dst k3 0 -1, expect: 0}
