name: Reading several keys at once moves none of their deadlines
tags: [reads]
steps:
  - SET a v PX 60000
  - SET b v PX 30000
  - {cmd: MGET a b, expect: [v, v]}
  - {cmd: EXISTS a b, expect: 2}
  - {cmd: TOUCH a b, expect: 2}
  - WATCH a b
  - UNWATCH
  - {cmd: PTTL a, expect: 60000}
  - {cmd: PTTL b, expect: 30000}
