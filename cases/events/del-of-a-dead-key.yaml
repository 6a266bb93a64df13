name: DEL of a dead key announces expired, not del
tags: [del]
steps:
  - SET k v PX 10
  - advance: 40ms
  - {cmd: DEL k, expect: 0, events: [expired k]}
