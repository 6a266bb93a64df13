name: TTL rounds to the nearest second
tags: [ttl]
steps:
  - SET a v PX 60400
  - {cmd: TTL a, expect: 60}
  - SET b v PX 60900
  - {cmd: TTL b, expect: 61}
  - {cmd: PTTL a, expect: 60400}
