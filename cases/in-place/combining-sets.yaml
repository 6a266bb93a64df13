name: SUNION, SINTER and SDIFF move no deadline
tags: [sunion, sinter, sdiff, reads]
steps:
  - SADD a p q
  - PEXPIRE a 60000
  - SADD b q
  - PEXPIRE b 30000
  - {cmd: SUNION a b, expect: [p, q]}
  - {cmd: SINTER a b, expect: [q]}
  - {cmd: SDIFF a b, expect: [p]}
  - {cmd: PTTL a, expect: 60000}
  - {cmd: PTTL b, expect: 30000}
