name: SWAPDB swaps the deadlines with the keys
tags: [swapdb]
steps:
  - SET k zero PX 100
  - SELECT 1
  - SET k one
  - SWAPDB 0 1
  - {cmd: PTTL k, expect: 100}
  - advance: 200ms
  - {cmd: GET k, expect: null}
  - SELECT 0
  - {cmd: GET k, expect: one}
