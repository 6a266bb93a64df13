name: One key dying leaves the others as they were
tags: [set]
steps:
  - SET a v PX 20
  - SET b v PX 60000
  - SET c v
  - advance: 200ms
  - {cmd: MGET a b c, expect: [null, v, v]}
  - {cmd: PTTL b, expect: 59800}
  - {cmd: PTTL c, expect: -1}
