name: RENAME from a dead key fails and spares the destination
tags: [rename]
steps:
  - SET dst v PX 60000
  - SET src 10 PX 10
  - advance: 40ms
  - {cmd: RENAME src dst, error: ERR no such key}
  - {cmd: PTTL dst, expect: 59960}
