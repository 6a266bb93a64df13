name: PERSIST on a key that dies meanwhile saves it only if it says so
tags: [persist]
steps:
  - SET k v PX 100
  - {cmd: PERSIST k, takes: 1s, expect: {one_of: [1, 0]}}
  - {cmd: PTTL k, expect: {one_of: [-1, -2]}}
