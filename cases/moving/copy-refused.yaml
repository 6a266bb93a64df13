name: COPY that is refused changes neither deadline
tags: [copy]
steps:
  - SET a v PX 60000
  - SET b v PX 30000
  - {cmd: COPY a b, expect: 0}
  - {cmd: PTTL a, expect: 60000}
  - {cmd: PTTL b, expect: 30000}
