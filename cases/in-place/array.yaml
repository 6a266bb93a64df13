name: The array commands keep an array's deadline
tags: [array]
requires: [redis >= 8.8]
steps:
  - ARSET k 0 a b c d
  - PEXPIRE k 60000
  - {cmd: ARSET k 4 e, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: ARMSET k 5 f 6 g, expect: 2}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: ARDEL k 6, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: ARDELRANGE k 4 5, expect: 2}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: ARSEEK k 2, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: ARINSERT k x, expect: 2}
  - {cmd: PTTL k, expect: 60000}
  - ARRING k 3 y
  - {cmd: PTTL k, expect: 60000}
