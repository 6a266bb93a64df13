name: UNLINK finds a dead key missing
tags: [unlink]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: UNLINK k, expect: 0}
