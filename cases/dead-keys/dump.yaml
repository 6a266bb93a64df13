name: DUMP finds a dead key missing
tags: [dump]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: DUMP k, expect: null}
