name: A replica has the primary's ids and times of delivery
tags: [stream, replica]
replicas: 1
steps:
  - XADD k * f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: XPENDING k g - + 10, node: replica, expect: [[1700000000000-0, a, 10, 1]]}
  - {cmd: PTTL k, node: replica, expect: 59990}
  - MULTI
  - XREADGROUP GROUP g a STREAMS k 0
  - EXEC
  - {cmd: XLEN k, node: replica, expect: 1}
