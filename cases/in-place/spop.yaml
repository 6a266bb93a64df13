name: SPOP keeps the set's deadline
description: The set is large so that two runs all but never pop the same member by chance.
tags: [spop]
steps:
  - {repeat: 200, steps: [SADD k $i]}
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: SPOP k, expect: {between: [0, 199]}}
  - {cmd: PTTL k, expect: 59990}
