name: COPY to a dead key needs no REPLACE
tags: [copy]
steps:
  - SET src new
  - SET dst 10 PX 10
  - advance: 40ms
  - {cmd: COPY src dst, expect: 1}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: GET dst, expect: new}
