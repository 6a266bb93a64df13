name: EXPIRE refuses NX with any other condition, and GT with LT
tags: [expire, errors]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 60000
  - {cmd: EXPIRE k 90 NX XX, error: ERR NX and XX}
  - {cmd: EXPIRE k 90 NX GT, error: ERR NX and XX}
  - {cmd: EXPIRE k 90 LT NX, error: ERR NX and XX}
  - {cmd: EXPIRE k 90 GT LT, error: ERR GT and LT}
  - {cmd: PTTL k, expect: 60000}
