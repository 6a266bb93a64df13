name: On Redis, a timeout that is already over announces del
tags: [expire]
requires: [redis]
steps:
  - repeat: 4
    steps:
      - SET k$i v
  - {cmd: EXPIRE k0 0, events: [del k0]}
  - {cmd: PEXPIRE k1 -1, events: [del k1]}
  - {cmd: EXPIREAT k2 1, events: [del k2]}
  - {cmd: PEXPIREAT k3 1, events: [del k3]}
