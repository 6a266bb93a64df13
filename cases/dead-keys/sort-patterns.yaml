name: SORT takes a dead key that a pattern names as missing
tags: [sort]
steps:
  - RPUSH ids 1 2
  - SET name:1 a PX 10
  - SET name:2 b
  - advance: 40ms
  - {cmd: SORT ids GET name:*, expect: [null, b]}
