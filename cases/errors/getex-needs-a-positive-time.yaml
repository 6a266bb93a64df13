name: GETEX refuses a time of zero or less, and changes nothing
tags: [getex]
steps:
  - SET k old PX 60000
  - {cmd: GETEX k EX 0, error: ERR invalid expire time}
  - {cmd: GETEX k EX -1, error: ERR invalid expire time}
  - {cmd: GETEX k PX 0, error: ERR invalid expire time}
  - {cmd: GETEX k PX -1, error: ERR invalid expire time}
  - {cmd: GETEX k EXAT 0, error: ERR invalid expire time}
  - {cmd: GETEX k EXAT -1, error: ERR invalid expire time}
  - {cmd: GETEX k PXAT 0, error: ERR invalid expire time}
  - {cmd: GETEX k PXAT -1, error: ERR invalid expire time}
  - {cmd: GET k, expect: old}
  - {cmd: PTTL k, expect: 60000}
