name: TTL is 1 with 500 ms left and 0 with 499
tags: [ttl, boundary]
steps:
  - SET k v PX 1500
  - {cmd: TTL k, expect: 2}
  - advance: 1ms
  - {cmd: TTL k, expect: 1}
  - advance: 999ms
  - {cmd: TTL k, expect: 1}
  - advance: 1ms
  - {cmd: TTL k, expect: 0}
  - {cmd: EXISTS k, expect: 1}
