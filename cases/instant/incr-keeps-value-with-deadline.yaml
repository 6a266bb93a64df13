name: INCR on a counter that dies meanwhile never carries its value into a permanent key
tags: [incr]
steps:
  - SET k 10 PX 100
  - {cmd: INCR k, takes: 1s, expect: {one_of: [11, 1]}}
  - {cmd: GET k, expect: {one_of: [null, 1]}}
  - {cmd: PTTL k, expect: {one_of: [-2, -1]}}
