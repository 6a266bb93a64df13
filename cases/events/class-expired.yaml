name: With the class x, only expiries are announced
tags: [notifications]
config: {notify-keyspace-events: Ex}
steps:
  - {cmd: SET a v PX 10, events: []}
  - {cmd: SET b v PX 100, events: []}
  - advance: 40ms
  - {cmd: GET a, events: [expired a]}
  - {advance: 1s, events: [expired b]}
