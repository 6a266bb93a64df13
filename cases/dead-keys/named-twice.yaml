name: EXISTS and DEL count a dead key as missing each time that it is named
tags: [exists, del]
steps:
  - SET a v PX 10
  - SET b v PX 10
  - SET live v
  - advance: 40ms
  - {cmd: EXISTS a live a, expect: 1}
  - {cmd: DEL b live b, expect: 1}
