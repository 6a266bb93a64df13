name: At exactly its deadline a key can still be saved by PERSIST or PEXPIRE
tags: [persist, pexpire]
steps:
  - SET a v PX 20
  - SET b v PX 20
  - advance: 20ms
  - {cmd: PERSIST a, expect: 1}
  - {cmd: PEXPIRE b 1000, expect: 1}
  - advance: 1ms
  - {cmd: MGET a b, expect: [v, v]}
