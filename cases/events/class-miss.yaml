name: With the class m, a read of a dead key is a miss, and a write is not
tags: [notifications]
config: {notify-keyspace-events: Exm}
steps:
  - {repeat: 4, steps: [SET k$i v PX 10]}
  - advance: 40ms
  - {cmd: GET k0, events: [expired k0, keymiss k0]}
  - {cmd: TTL k1, events: [expired k1, keymiss k1]}
  - {cmd: EXPIRE k2 100, events: [expired k2]}
  - {cmd: DEL k3, events: [expired k3]}
  - COPY k0 copy
