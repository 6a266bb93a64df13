name: DEL finds a dead key missing
tags: [del]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: DEL k, expect: 0}
