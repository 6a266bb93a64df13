name: A hash whose fields were made permanent stays so through DEBUG RELOAD, and takes new timeouts
tags: [rdb, reload, fields]
description: h0 is small and h1 is large.
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h0 f 1 live 2
  - HSET h1 f 1 live a-value-that-is-long-enough-to-take-its-hash-out-of-the-compact-encoding
  - repeat: 2
    steps:
      - HPEXPIRE h$i 100 FIELDS 1 f
      - HPERSIST h$i FIELDS 1 f
  - DEBUG RELOAD
  - advance: 1s
  - repeat: 2
    steps:
      - {cmd: HPTTL h$i FIELDS 2 f live, expect: [-1, -1]}
      - HPEXPIRE h$i 100 FIELDS 1 f
  - advance: 1s
  - repeat: 2
    steps:
      - {cmd: HLEN h$i, expect: 1}
