name: HSCAN and HRANDFIELD show a field in its last millisecond, and not after it
tags: [hscan, hrandfield]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 10ms
  - {cmd: HSCAN h 0 COUNT 100, expect: [0, [f, 1, g, 2]]}
  - {cmd: HRANDFIELD h 5, expect: [f, g]}
  - advance: 1ms
  - {cmd: HSCAN h 0 COUNT 100 NOVALUES, expect: [0, [g]]}
  - {cmd: HSCAN h 0 MATCH f COUNT 100, expect: [0, []]}
  - {cmd: HRANDFIELD h 5, expect: [g]}
