name: RENAME carries the timeout, and the key lives through its last millisecond
tags: [rename, boundary]
steps:
  - SET a hello EX 10
  - RENAME a b
  - advance: 4s
  - {cmd: TTL b, expect: 6}
  - advance: 6s
  - {cmd: GET b, expect: hello}
  - advance: 1ms
  - {cmd: GET b, expect: null, events: [expired b]}
