name: XREADGROUP gets an error when its stream expires, or in Redis 6.2 when another takes its place
tags: [xreadgroup]
steps:
  - XGROUP CREATE k g $ MKSTREAM
  - PEXPIRE k 10
  - {cmd: XREADGROUP GROUP g c BLOCK 0 STREAMS k >, client: other, expect: {one_of: [{error: NOGROUP}, {error: UNBLOCKED}]}}
  - advance: 1s
  - {cmd: EXISTS k, expect: 0}
  - XADD k 1-1 f v
