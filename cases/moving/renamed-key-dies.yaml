name: After RENAME the new name dies at the deadline, and a new key under the old name does not
tags: [rename]
steps:
  - SET a v PX 400
  - RENAME a b
  - RPUSH a x
  - advance: 500ms
  - {cmd: EXISTS b, expect: 0}
  - {cmd: EXISTS a, expect: 1}
