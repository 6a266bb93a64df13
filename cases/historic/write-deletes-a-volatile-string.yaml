name: Before Redis 2.1.3, INCR and APPEND deleted a volatile key first
tags: [incr, append]
requires: [redis < 2.2]
steps:
  - SET n 10
  - EXPIRE n 100
  - {cmd: INCR n, expect: 1}
  - {cmd: TTL n, expect: -1}
  - SET s x
  - EXPIRE s 100
  - {cmd: APPEND s y, expect: 1}
  - {cmd: GET s, expect: "y"}
