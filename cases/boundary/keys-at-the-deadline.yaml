name: KEYS and SCAN list a key through its last millisecond
tags: [keys, scan]
steps:
  - SET k v PX 20
  - advance: 20ms
  - {cmd: KEYS *, expect: [k]}
  - {cmd: SCAN 0, expect: [0, [k]]}
  - advance: 1ms
  - {cmd: KEYS *, expect: []}
  - {cmd: SCAN 0, expect: [0, []]}
