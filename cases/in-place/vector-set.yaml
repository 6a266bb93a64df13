name: VADD, VSETATTR and VREM keep a vector set's deadline
tags: [vadd, vsetattr, vrem]
requires: [redis >= 8.0]
steps:
  - VADD k VALUES 2 1 0 a
  - PEXPIRE k 60000
  - {cmd: VADD k VALUES 2 0 1 b, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: 'VSETATTR k a {}', expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: VREM k b, expect: 1}
  - {cmd: PTTL k, expect: 60000}
