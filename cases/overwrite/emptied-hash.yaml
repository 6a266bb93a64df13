name: A hash emptied by HDEL is gone, and its timeout with it
tags: [hdel]
steps:
  - HSET k f v
  - PEXPIRE k 60000
  - {cmd: HDEL k f, expect: 1}
  - {cmd: PTTL k, expect: -2}
  - HSET k f v
  - {cmd: PTTL k, expect: -1}
