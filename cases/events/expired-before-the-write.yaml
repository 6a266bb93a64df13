name: A write to a dead key announces expired before its own event
tags: [incr, rpush]
steps:
  - SET a 1 PX 10
  - SET b 1 PX 10
  - advance: 40ms
  - {cmd: INCR a, events: [expired a, incrby a]}
  - {cmd: RPUSH b x, events: [expired b, rpush b]}
