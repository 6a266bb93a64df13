name: SWAPDB disturbs a watcher only if it changes whether the key is alive
tags: [watch, swapdb]
requires: [redis >= 7.0, valkey]
active_expiry: off
steps:
  - SET dead v PX 10
  - SET both v PX 10
  - SET revived v PX 10
  - SELECT 1
  - SET arrives-dead v PX 10
  - SET both v PX 10
  - SET revived v
  - advance: 20ms
  - {cmd: WATCH dead, client: a}
  - {cmd: WATCH both, client: b}
  - {cmd: WATCH arrives-dead, client: c}
  - {cmd: WATCH revived, client: d}
  - SWAPDB 0 1
  - {cmd: MULTI, client: a}
  - {cmd: EXEC, client: a, expect: []}
  - {cmd: MULTI, client: b}
  - {cmd: EXEC, client: b, expect: []}
  - {cmd: MULTI, client: c}
  - {cmd: EXEC, client: c, expect: []}
  - {cmd: MULTI, client: d}
  - {cmd: EXEC, client: d, expect: null}
