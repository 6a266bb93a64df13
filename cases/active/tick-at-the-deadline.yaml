name: A key whose deadline falls on a tick is gone by the next one
description: >-
  Redis 8.6 and 8.8 reclaim the key at the tick, while a read would still find it. The other
  releases leave it.
tags: [tick, boundary]
steps:
  - SET early v PX 49
  - SET exact v PX 50
  - SET late v PX 51
  - advance: 50ms
  - {cmd: EXISTS late, expect: 1}
  - {cmd: DBSIZE, expect: {between: [1, 2]}}
  - advance: 100ms
  - {cmd: DBSIZE, expect: 0}
