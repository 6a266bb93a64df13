name: A deadline beyond the 32-bit limit of Unix seconds is honoured
tags: [expireat, overflow]
clock: 2147483640000
steps:
  - SET k v
  - {cmd: EXPIREAT k 2147483650, expect: 1}
  - {cmd: PTTL k, expect: 10000}
  - advance: 10s
  - {cmd: GET k, expect: v}
  - advance: 1ms
  - {cmd: GET k, expect: null}
