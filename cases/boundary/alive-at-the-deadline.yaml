name: A key is alive at exactly its deadline and gone a millisecond later
tags: [boundary]
steps:
  - SET k v PX 1000
  - advance: 999ms
  - {cmd: PTTL k, expect: 1}
  - advance: 1ms
  - {cmd: PTTL k, expect: 0}
  - {cmd: TTL k, expect: 0}
  - {cmd: GET k, expect: v}
  - advance: 1ms
  - {cmd: GET k, expect: null}
