name: A set emptied by SREM is gone, and its timeout with it
tags: [srem]
steps:
  - SADD k a
  - PEXPIRE k 60000
  - {cmd: SREM k a, expect: 1}
  - {cmd: PTTL k, expect: -2}
  - SADD k a
  - {cmd: PTTL k, expect: -1}
