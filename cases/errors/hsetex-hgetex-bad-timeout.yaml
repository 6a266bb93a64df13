name: HSETEX and HGETEX refuse a bad timeout and change nothing
tags: [hsetex, hgetex, fields]
requires: [redis >= 8.0, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: HSETEX h EX -1 FIELDS 1 f 5, error: ERR invalid expire time}
  - {cmd: HSETEX h EX 30 KEEPTTL FIELDS 1 f 5, error: ERR}
  - {cmd: HSETEX h FNX FXX FIELDS 1 f 5, error: ERR}
  - {cmd: HGETEX h EX 9223372036854775807 FIELDS 1 f, error: ERR invalid expire time}
  - {cmd: HGETEX h EX 30 PERSIST FIELDS 1 f, error: ERR}
  - {cmd: HGET h f, expect: 1}
  - {cmd: HPTTL h FIELDS 1 f, expect: [60000]}
