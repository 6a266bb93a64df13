name: With lazyfree-lazy-expire set to yes, an expiry is sent as UNLINK
tags: [unlink, config]
config: {lazyfree-lazy-expire: "yes"}
steps:
  - SET a v PX 10
  - SET b v PX 10
  - advance: 40ms
  - {cmd: GET a, propagates: [UNLINK a]}
  - {advance: 100ms, propagates: [UNLINK b]}
