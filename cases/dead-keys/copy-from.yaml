name: COPY from a dead key copies nothing
tags: [copy]
steps:
  - SET src 10 PX 10
  - advance: 40ms
  - {cmd: COPY src dst, expect: 0}
  - {cmd: EXISTS dst, expect: 0}
