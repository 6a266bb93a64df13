name: With sampled ticks, a hash that expires before its field raises nothing for the field
tags: [sampled, hexpire]
requires: [redis >= 7.4, valkey >= 9.0]
active_expiry: sampled
steps:
  - HSET k f v g v
  - HPEXPIRE k 2000 FIELDS 1 f
  - PEXPIRE k 100
  - {repeat: 8, steps: [SET other$i v PX 300]}
  - advance: 10s
  - {cmd: EXISTS k, expect: 0, events: []}
