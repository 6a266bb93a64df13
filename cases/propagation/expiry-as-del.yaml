name: On Redis, an expiry is sent as DEL, whether a read or a tick finds it
tags: [del, tick]
requires: [redis]
steps:
  - SET a v PX 10
  - SET b v PX 10
  - {advance: 40ms, propagates: []}
  - {cmd: GET a, propagates: [DEL a]}
  - {advance: 100ms, propagates: [DEL b]}
