name: GETSET clears the timeout, and the new value outlives the old deadline
tags: [getset]
steps:
  - SET k old PX 400
  - {cmd: GETSET k new, expect: old}
  - {cmd: PTTL k, expect: -1}
  - advance: 500ms
  - {cmd: GET k, expect: new}
