name: No form of HRANDFIELD draws a dead field, and a hash of dead fields gives nothing
tags: [hrandfield]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - repeat: 4
    steps: [HSET h$i f 1 g 2 h 3, HPEXPIRE h$i 10 FIELDS 2 f h, HPEXPIRE h$i 9000 FIELDS 1 g]
  - repeat: 2
    steps: [HSET gone$i f 1, HPEXPIRE gone$i 10 FIELDS 1 f]
  - advance: 40ms
  - {cmd: HRANDFIELD h0, expect: g}
  - {cmd: HRANDFIELD h1 -3, expect: [g, g, g]}
  - {cmd: HRANDFIELD h2 5 WITHVALUES, expect: [g, 2]}
  - {cmd: HRANDFIELD h3 1, expect: [g]}
  - {cmd: HRANDFIELD gone0, expect: null}
  - {cmd: HRANDFIELD gone1 2, expect: []}
  - advance: 10s
  - {cmd: EXISTS h0 h1 h2 h3 gone0 gone1, expect: 0}
