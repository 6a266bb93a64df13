name: A key that dies just after one tick waits for the next
tags: [tick]
steps:
  - SET k v PX 51
  - {advance: 149ms, events: []}
  - {advance: 1ms, events: [expired k]}
