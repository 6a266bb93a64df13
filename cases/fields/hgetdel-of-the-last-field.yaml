name: A hash that HGETDEL empties leaves nothing for the background cycle
tags: [hgetdel]
requires: [redis >= 8.0, valkey >= 9.1]
steps:
  - HSETEX h PX 100 FIELDS 1 f 1
  - HSETEX other PX 60000 FIELDS 1 f 1
  - {cmd: HGETDEL h FIELDS 1 f, expect: [1]}
  - INFO keyspace
  - HSET h f 2
  - advance: 1s
  - {cmd: HPTTL h FIELDS 1 f, expect: [-1]}
