name: A dead key announces expired once, when it is first touched
tags: [get]
steps:
  - SET k v PX 10
  - {advance: 40ms, events: []}
  - {cmd: GET k, events: [expired k]}
  - {cmd: GET k, events: []}
  - {advance: 1s, events: []}
