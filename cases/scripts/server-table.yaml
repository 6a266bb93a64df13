name: Valkey's scripts can set a timeout through `server`
tags: [eval]
requires: [valkey]
steps:
  - SET k v
  - {cmd: [EVAL, "return server.call('PEXPIRE', KEYS[1], 60000)", 1, k], expect: 1}
  - {cmd: PTTL k, expect: 60000}
