name: TTL and PTTL answer -2 for a missing key and -1 for a permanent one
tags: [ttl, pttl]
steps:
  - {cmd: TTL k, expect: -2}
  - {cmd: PTTL k, expect: -2}
  - SET k v
  - {cmd: TTL k, expect: -1}
  - {cmd: PTTL k, expect: -1}
