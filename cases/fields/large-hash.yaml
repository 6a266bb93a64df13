name: Field timeouts survive a hash outgrowing its compact encoding
tags: [hset]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - HSET h long xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - {cmd: HPTTL h FIELDS 2 f g, expect: [60000, -1]}
  - {cmd: HPEXPIRE h 10 FIELDS 1 g, expect: [1]}
  - advance: 40ms
  - {cmd: HGET h g, expect: null}
