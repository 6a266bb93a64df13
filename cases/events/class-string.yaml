name: With the class $, SET with a timeout announces only the write
tags: [notifications, config]
steps:
  - CONFIG SET notify-keyspace-events E$
  - {cmd: SET a v PX 100, events: [set a]}
  - {advance: 1s, events: []}
