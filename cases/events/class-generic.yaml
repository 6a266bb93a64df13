name: With the class g, changes of a timeout are announced, and expiries are not
tags: [notifications, expire, persist, getex]
config: {notify-keyspace-events: Eg}
steps:
  - {cmd: SET a v EX 100, events: [expire a]}
  - {cmd: PERSIST a, events: [persist a]}
  - {cmd: GETEX a EX 100, events: [expire a]}
  - {cmd: GETEX a PERSIST, events: [persist a]}
  - {cmd: PEXPIRE a 100, events: [expire a]}
  - {advance: 1s, events: []}
  - MSET a v b v
  - EXPIRE a -1
  - GETEX b PXAT 1
