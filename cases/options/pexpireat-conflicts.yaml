name: PEXPIREAT refuses NX with any other condition, and GT with LT
tags: [pexpireat, errors]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v PX 60000
  - {cmd: PEXPIREAT k 1700000090000 NX XX, error: ERR NX and XX}
  - {cmd: PEXPIREAT k 1700000090000 NX GT, error: ERR NX and XX}
  - {cmd: PEXPIREAT k 1700000090000 LT NX, error: ERR NX and XX}
  - {cmd: PEXPIREAT k 1700000090000 GT LT, error: ERR GT and LT}
  - {cmd: PTTL k, expect: 60000}
