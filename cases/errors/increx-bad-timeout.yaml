name: INCREX refuses a bad timeout before it increments
tags: [increx]
requires: [redis >= 8.8]
steps:
  - SET k 5
  - {cmd: INCREX k EX 0, error: ERR invalid expire time}
  - {cmd: INCREX k EX 9223372036854775807, error: ERR invalid expire time}
  - {cmd: INCREX k ENX, error: ERR ENX flag requires an expiration}
  - {cmd: INCREX k EX 60 PERSIST, error: ERR syntax error}
  - {cmd: GET k, expect: 5}
