name: A key that was deleted or overwritten never announces expired
tags: [del, set]
steps:
  - SET a v PX 100
  - SET b v PX 100
  - {cmd: DEL a, events: [del a]}
  - SET b w
  - {advance: 1s, events: []}
