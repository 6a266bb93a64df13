name: TTL finds a dead key missing
tags: [ttl]
steps:
  - SET k 10 PX 10
  - advance: 40ms
  - {cmd: TTL k, expect: -2}
