name: With lazyfree-lazy-expire set to no, an expiry is sent as DEL
tags: [del, config]
config: {lazyfree-lazy-expire: "no"}
steps:
  - SET a v PX 10
  - SET b v PX 10
  - advance: 40ms
  - {cmd: GET a, propagates: [DEL a]}
  - {advance: 100ms, propagates: [DEL b]}
