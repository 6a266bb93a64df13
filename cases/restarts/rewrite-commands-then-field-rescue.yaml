name: A field in an AOF that is rewritten as commands is loaded past its deadline, for the commands that follow it
tags: [aof, rewrite, fields]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
persistence: aof
active_expiry: off
steps:
  - HSET h0 dead 1 live 2
  - HSET h1 dead 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - HSET h$i rescued 3
      - HPEXPIRE h$i 10000 FIELDS 2 dead rescued
  - CONFIG SET aof-use-rdb-preamble no
  - BGREWRITEAOF
  - repeat: 2
    steps:
      - HPEXPIRE h$i 60000 FIELDS 1 rescued
  - advance: 20s
  - DEBUG LOADAOF
  - repeat: 2
    steps:
      - {cmd: HPTTL h$i FIELDS 3 dead live rescued, expect: [-2, -1, 40000]}
      - {cmd: HKEYS h$i, expect: [live, rescued]}
