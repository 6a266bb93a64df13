name: On Valkey, HGET hides a dead field and leaves it in place
tags: [hget]
requires: [valkey >= 9.0]
active_expiry: off
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 40ms
  - {cmd: HGET h f, expect: null, events: [], propagates: []}
  - {cmd: HLEN h, expect: 2}
