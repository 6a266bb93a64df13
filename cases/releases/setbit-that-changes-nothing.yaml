name: A SETBIT that changes nothing keeps the deadline
description: >-
  Redis 6.2 still announces and propagates it.
tags: [setbit]
steps:
  - SET k a PX 60000
  - {cmd: SETBIT k 0 0, expect: 0}
  - {cmd: PTTL k, expect: 60000}
