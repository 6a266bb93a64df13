name: One short timeout among many long ones is found
tags: [tick]
steps:
  - repeat: 100
    steps:
      - SET k$i v EX 3600
  - SET short v PX 20
  - {advance: 100ms, events: [expired short]}
  - {cmd: DBSIZE, expect: 100}
