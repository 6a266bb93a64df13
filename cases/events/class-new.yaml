name: With the class n, a write to a dead key makes a new key
tags: [notifications, config]
requires: [redis >= 7.0, valkey]
steps:
  - CONFIG SET notify-keyspace-events Exn
  - {cmd: SET a v PX 10, events: [new a]}
  - {cmd: SET a w KEEPTTL, events: []}
  - advance: 40ms
  - {cmd: SET a v, events: [expired a, new a]}
