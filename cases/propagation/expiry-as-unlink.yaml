name: On Valkey, an expiry is sent as UNLINK, whether a read or a tick finds it
tags: [unlink, tick]
requires: [valkey >= 8.0]
steps:
  - SET a v PX 10
  - SET b v PX 10
  - {advance: 40ms, propagates: []}
  - {cmd: GET a, propagates: [UNLINK a]}
  - {advance: 100ms, propagates: [UNLINK b]}
