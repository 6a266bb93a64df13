name: MSET clears the timeout, and the new value outlives the old deadline
tags: [mset]
steps:
  - SET k old PX 400
  - {cmd: MSET k new other v, expect: OK}
  - {cmd: PTTL k, expect: -1}
  - advance: 500ms
  - {cmd: GET k, expect: new}
