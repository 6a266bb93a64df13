name: A set or sorted set that is popped empty loses its timeout with its last member
tags: [spop, zpopmin, zpopmax]
steps:
  - SADD k0 a
  - SADD k1 a b
  - ZADD k2 1 a
  - ZADD k3 1 a 2 b
  - {repeat: 4, steps: [PEXPIRE k$i 60000]}
  - SPOP k0
  - SPOP k1 2
  - ZPOPMIN k2
  - ZPOPMAX k3 5
  - repeat: 4
    steps:
      - SADD k$i a
      - {cmd: PTTL k$i, expect: -1}
