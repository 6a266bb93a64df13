name: The background cycle goes on past its sample of 20 while it finds dead keys
tags: [tick]
steps:
  - repeat: 100
    steps:
      - SET k$i v PX 20
  - advance: 100ms
  - {cmd: DBSIZE, expect: 0}
