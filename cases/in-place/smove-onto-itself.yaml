name: SMOVE of the only member of a set onto itself keeps its deadline
tags: [smove]
steps:
  - SADD k a
  - PEXPIRE k 60000
  - {cmd: SMOVE k k a, expect: 1}
  - {cmd: PTTL k, expect: 60000}
