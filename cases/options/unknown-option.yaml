name: EXPIRE names an option that it does not know
tags: [expire, errors]
requires: [redis >= 7.0, valkey]
steps:
  - SET k v
  - {cmd: EXPIRE k 60 KEEPTTL, error: ERR Unsupported option KEEPTTL}
  - {cmd: PTTL k, expect: -1}
