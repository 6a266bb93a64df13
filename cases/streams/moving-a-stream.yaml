name: RENAME and COPY carry a stream's deadline and its pending entries
tags: [rename, copy, stream]
steps:
  - XADD k 1-1 f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - PEXPIRE k 60000
  - advance: 10ms
  - RENAME k j
  - {cmd: COPY j i, expect: 1}
  - {cmd: XACK j g 1-1, expect: 1}
  - {cmd: XPENDING i g - + 10, expect: [[1-1, a, 10, 1]]}
  - {cmd: PTTL i, expect: 59990}
  - {cmd: TYPE i, expect: stream}
