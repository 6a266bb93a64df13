name: After COPY each key has a timeout of its own
tags: [copy]
steps:
  - HSET a f 1 g 2
  - PEXPIRE a 60000
  - {cmd: COPY a b, expect: 1}
  - PERSIST a
  - {cmd: PTTL b, expect: 60000}
  - PEXPIRE b 30000
  - {cmd: PTTL a, expect: -1}
