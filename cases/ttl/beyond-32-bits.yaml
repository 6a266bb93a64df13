name: Timeouts longer than 32 bits of milliseconds or of seconds are kept whole
tags: [ttl, pttl, overflow]
steps:
  - SET k v
  - {cmd: PEXPIRE k 4294967297, expect: 1}
  - {cmd: PTTL k, expect: 4294967297}
  - {cmd: EXPIRE k 4294967297, expect: 1}
  - {cmd: TTL k, expect: 4294967297}
  - {cmd: PTTL k, expect: 4294967297000}
