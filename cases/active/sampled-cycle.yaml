name: The release's own sampling cycle clears a keyspace in which every key is dead
tags: [tick]
active_expiry: sampled
steps:
  - repeat: 60
    steps:
      - SET k$i v PX 20
  - advance: 2s
  - {cmd: DBSIZE, expect: 0}
