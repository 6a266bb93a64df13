name: GETEX on a missing key leaves no timeout for a later key of that name
tags: [getex]
steps:
  - {cmd: GETEX k EX 60, expect: null}
  - APPEND k v
  - {cmd: PTTL k, expect: -1}
