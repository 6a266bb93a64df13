name: MGET finds keys with one deadline all alive or all gone
tags: [mget]
steps:
  - SET a 1 PX 100
  - SET b 2 PX 100
  - {cmd: MGET a b a, takes: 1s, expect: {one_of: [[1, 2, 1], [null, null, null]]}}
