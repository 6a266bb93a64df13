name: COPY gives the copy the source's deadline
tags: [copy]
steps:
  - SET a v PX 60000
  - advance: 10ms
  - {cmd: COPY a b, expect: 1}
  - {cmd: PTTL b, expect: 59990}
  - {cmd: PTTL a, expect: 59990}
