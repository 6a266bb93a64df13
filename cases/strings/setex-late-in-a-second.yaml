name: SETEX counts from the present millisecond, not from the start of the second
description: >-
  Two starts half a second apart, so that on real time one of them is far from a whole second.
tags: [setex]
steps:
  - advance: 300ms
  - SETEX a 60 v
  - {cmd: PTTL a, expect: 60000}
  - advance: 500ms
  - SETEX b 60 v
  - {cmd: PTTL b, expect: 60000}
