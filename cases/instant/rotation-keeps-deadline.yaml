name: RPOPLPUSH onto the same list never leaves it without its timeout
tags: [rpoplpush]
steps:
  - RPUSH k a b
  - PEXPIRE k 100
  - {cmd: RPOPLPUSH k k, takes: 1s, expect: {one_of: [b, null]}}
  - {cmd: PTTL k, expect: -2}
