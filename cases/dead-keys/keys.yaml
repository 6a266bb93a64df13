name: KEYS hides a dead key without reclaiming it
tags: [keys]
active_expiry: off
steps:
  - SET k v PX 10
  - SET live v
  - advance: 1s
  - {cmd: KEYS *, expect: [live], events: []}
  - {cmd: DBSIZE, expect: 2}
