name: A field whose timeout HPEXPIRE lengthened outlives its old deadline
tags: [hpexpire]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 300 FIELDS 1 f
  - {cmd: HPEXPIRE h 60000 FIELDS 1 f, expect: [1]}
  - advance: 500ms
  - {cmd: HGET h f, expect: 1}
  - {cmd: HPTTL h FIELDS 1 f, expect: [59500]}
