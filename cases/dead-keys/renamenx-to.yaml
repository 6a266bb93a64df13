name: RENAMENX to a dead key succeeds
tags: [renamenx]
steps:
  - SET src new
  - SET dst 10 PX 10
  - advance: 40ms
  - {cmd: RENAMENX src dst, expect: 1}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: GET dst, expect: new}
