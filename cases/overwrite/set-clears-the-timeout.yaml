name: SET clears the timeout, and the new value outlives the old deadline
tags: [set]
steps:
  - SET k old PX 400
  - {cmd: SET k new, expect: OK}
  - {cmd: PTTL k, expect: -1}
  - advance: 500ms
  - {cmd: GET k, expect: new}
