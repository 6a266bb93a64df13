name: SET refuses a time of zero or less, and changes nothing
tags: [set]
steps:
  - SET k old PX 60000
  - {cmd: SET k new EX 0, error: ERR invalid expire time}
  - {cmd: SET k new EX -1, error: ERR invalid expire time}
  - {cmd: SET k new PX 0, error: ERR invalid expire time}
  - {cmd: SET k new PX -1, error: ERR invalid expire time}
  - {cmd: SET k new EXAT 0, error: ERR invalid expire time}
  - {cmd: SET k new EXAT -1, error: ERR invalid expire time}
  - {cmd: SET k new PXAT 0, error: ERR invalid expire time}
  - {cmd: SET k new PXAT -1, error: ERR invalid expire time}
  - {cmd: GET k, expect: old}
  - {cmd: PTTL k, expect: 60000}
