name: XACKDEL and XDELEX keep a stream's deadline
tags: [xackdel, xdelex, stream]
requires: [redis >= 8.2]
steps:
  - XADD k 1-1 f v
  - PEXPIRE k 60000
  - XADD k 2-1 f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - {cmd: XACKDEL k g IDS 1 1-1, expect: [1]}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XDELEX k IDS 1 2-1, expect: [1]}
  - {cmd: PTTL k, expect: 60000}
