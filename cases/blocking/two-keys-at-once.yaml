name: Of two keys that one transaction makes, old releases serve from the one made first
tags: [blpop]
steps:
  - {cmd: BLPOP a b 0, client: other, expect: {one_of: [[a, x], [b, y]]}}
  - MULTI
  - RPUSH b y
  - RPUSH a x
  - EXEC
  - {cmd: EXISTS a b, expect: 1}
