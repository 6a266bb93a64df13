name: SET takes the last of two timeouts of one kind
tags: [set]
steps:
  - {cmd: SET k v EX 30 EX 60, expect: OK}
  - {cmd: PTTL k, expect: 60000}
