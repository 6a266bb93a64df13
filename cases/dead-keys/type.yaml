name: TYPE finds a dead key missing
tags: [type]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: TYPE k, expect: none}
