name: An AOF that is rewritten as commands keeps the deadlines of fields
tags: [aof, rewrite, fields]
description: h0 is small, h1 is large, and h2 has been large and is small again.
requires: [redis >= 7.4, valkey >= 9.0]
persistence: aof
steps:
  - repeat: 3
    steps:
      - HSET h$i a 1 b 2 c 3 d 4 permanent 5
  - HSET h1 permanent a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - HSET h2 permanent a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - HSET h2 permanent 5
  - repeat: 3
    steps:
      - HPEXPIRE h$i 20002 FIELDS 2 a d
      - HPEXPIRE h$i 10001 FIELDS 1 b
      - HPEXPIRE h$i 6000000000003 FIELDS 1 c
  - PEXPIRE h1 60000
  - advance: 10ms
  - CONFIG SET aof-use-rdb-preamble no
  - BGREWRITEAOF
  - advance: 10ms
  - DEBUG LOADAOF
  - {cmd: PTTL h1, expect: 59980}
  - repeat: 3
    steps:
      - {cmd: HPTTL h$i FIELDS 5 a b c d permanent, expect: [19982, 9981, 5999999999983, 19982, -1]}
  - advance: 10100ms
  - repeat: 3
    steps:
      - {cmd: HLEN h$i, expect: 4}
  - advance: 10s
  - repeat: 3
    steps:
      - {cmd: HKEYS h$i, expect: [c, permanent]}
      - {cmd: HLEN h$i, expect: 2}
