name: Pending entries go on idling while a server is down
tags: [stream, rdb]
persistence: rdb
steps:
  - XADD k 1-1 f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - PEXPIRE k 60000
  - stop: primary
  - jump: 1s
  - start: primary
  - {cmd: XPENDING k g - + 10, expect: [[1-1, a, 1000, 1]]}
  - {cmd: PTTL k, expect: 59000}
