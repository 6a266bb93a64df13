name: An EXPIRE or PERSIST that changes nothing is not sent
tags: [expire, persist]
steps:
  - {cmd: EXPIRE k 60, propagates: []}
  - SET k v
  - {cmd: PERSIST k, propagates: []}
  - {cmd: SET k w NX EX 60, propagates: []}
