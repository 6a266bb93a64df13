name: The release's own sampling cycle may leave dead keys among live ones, and they stay hidden
tags: [tick]
active_expiry: sampled
steps:
  - repeat: 30
    steps:
      - SET live$i v EX 3600
  - repeat: 100
    steps:
      - SET first$i v PX 20
  - advance: 100ms
  - advance: 2s
  - repeat: 4
    steps:
      - SET second$i v PX 20
      - advance: 100ms
  - {cmd: EXISTS first0 second0 live0, expect: 1}
  - {cmd: DBSIZE, expect: {between: [30, 132]}}
