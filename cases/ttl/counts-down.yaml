name: TTL and PTTL count down, and reading them changes nothing
tags: [ttl, pttl]
steps:
  - SET k v PX 60000
  - {cmd: TTL k, expect: 60}
  - {cmd: PTTL k, expect: 60000}
  - advance: 1s
  - {cmd: TTL k, expect: 59}
  - {cmd: PTTL k, expect: 59000}
  - {cmd: PTTL k, expect: 59000}
