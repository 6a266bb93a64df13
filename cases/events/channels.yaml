name: K announces an expiry on the key's channel, and E on the event's
tags: [notifications, config]
steps:
  - CONFIG SET notify-keyspace-events Kx
  - {repeat: 3, steps: [SET k$i v PX 10]}
  - advance: 40ms
  - {cmd: GET k0, events: ['keyspace:expired k0']}
  - CONFIG SET notify-keyspace-events KEx
  - {cmd: GET k1, events: ['keyspace:expired k1', expired k1]}
  - CONFIG SET notify-keyspace-events x
  - {cmd: GET k2, events: []}
