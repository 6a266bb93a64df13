name: PERSIST and GETEX announce persist only when there was a timeout
tags: [persist, getex]
steps:
  - SET k v EX 60
  - {cmd: PERSIST k, events: [persist k]}
  - {cmd: PERSIST k, events: []}
  - EXPIRE k 60
  - {cmd: GETEX k PERSIST, events: [persist k]}
  - {cmd: GETEX k PERSIST, events: []}
