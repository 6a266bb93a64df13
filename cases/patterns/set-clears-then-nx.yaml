name: SET clears a timeout, after which EXPIRE XX fails and EXPIRE NX succeeds
tags: [set, expire]
requires: [redis >= 7.0, valkey]
steps:
  - SET k Hello
  - {cmd: EXPIRE k 10, expect: 1}
  - {cmd: TTL k, expect: 10}
  - SET k "Hello World"
  - {cmd: TTL k, expect: -1}
  - {cmd: EXPIRE k 10 XX, expect: 0}
  - {cmd: TTL k, expect: -1}
  - {cmd: EXPIRE k 10 NX, expect: 1}
  - {cmd: TTL k, expect: 10}
