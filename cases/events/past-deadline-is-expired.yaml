name: On Valkey 9, a timeout that is already over announces expired and is sent as UNLINK
tags: [unlink, expire]
requires: [valkey >= 9.0]
steps:
  - repeat: 2
    steps:
      - SET k$i v
  - {cmd: EXPIRE k0 0, events: [expired k0], propagates: [UNLINK k0]}
  - {cmd: PEXPIREAT k1 1, events: [expired k1], propagates: [UNLINK k1]}
