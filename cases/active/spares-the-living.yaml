name: The background cycle leaves live and permanent keys alone
tags: [tick]
steps:
  - SET dead v PX 20
  - SET live v PX 60000
  - SET permanent v
  - {advance: 1s, events: [expired dead]}
  - {cmd: DBSIZE, expect: 2}
  - {cmd: PTTL live, expect: 59000}
