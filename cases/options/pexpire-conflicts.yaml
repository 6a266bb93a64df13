name: PEXPIRE refuses NX with any other condition, and GT with LT
tags: [pexpire, errors]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 60000
  - {cmd: PEXPIRE k 90000 NX XX, error: ERR NX and XX}
  - {cmd: PEXPIRE k 90000 NX GT, error: ERR NX and XX}
  - {cmd: PEXPIRE k 90000 LT NX, error: ERR NX and XX}
  - {cmd: PEXPIRE k 90000 GT LT, error: ERR GT and LT}
  - {cmd: PTTL k, expect: 60000}
