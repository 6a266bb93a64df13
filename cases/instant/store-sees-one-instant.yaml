name: SUNIONSTORE takes both of two sets that die together, or neither
tags: [sunionstore]
steps:
  - SADD a 1
  - SADD b 2
  - PEXPIRE a 100
  - PEXPIRE b 100
  - {cmd: SUNIONSTORE c a b, takes: 1s, expect: {one_of: [2, 0]}}
  - {cmd: SMEMBERS c, expect: {one_of: [[1, 2], []]}}
