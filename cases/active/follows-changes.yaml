name: The background cycle follows PERSIST, PEXPIRE and RENAME
tags: [persist, pexpire, rename, tick]
steps:
  - SET a v PX 20
  - SET b v PX 20
  - SET c v PX 20
  - PERSIST a
  - PEXPIRE b 500
  - RENAME c d
  - {advance: 100ms, events: [expired d]}
  - {advance: 500ms, events: [expired b]}
  - {cmd: KEYS *, expect: [a]}
