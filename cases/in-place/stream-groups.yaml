name: XGROUP keeps a stream's deadline
tags: [xgroup, stream]
steps:
  - XADD k 1-1 f v
  - PEXPIRE k 60000
  - {cmd: XGROUP CREATE k g 0, expect: OK}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XGROUP SETID k g 1-1, expect: OK}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XGROUP CREATECONSUMER k g c, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XGROUP DELCONSUMER k g c, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: XGROUP DESTROY k g, expect: 1}
  - {cmd: PTTL k, expect: 60000}
