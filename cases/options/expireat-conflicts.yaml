name: EXPIREAT refuses NX with any other condition, and GT with LT
tags: [expireat, errors]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 60000
  - {cmd: EXPIREAT k 1700000090 NX XX, error: ERR NX and XX}
  - {cmd: EXPIREAT k 1700000090 NX GT, error: ERR NX and XX}
  - {cmd: EXPIREAT k 1700000090 LT NX, error: ERR NX and XX}
  - {cmd: EXPIREAT k 1700000090 GT LT, error: ERR GT and LT}
  - {cmd: PTTL k, expect: 60000}
