name: Clients are served in the order that they blocked, once the whole push is done
tags: [blpop, brpop]
steps:
  - {cmd: BRPOP k 0, client: c, expect: [k, y]}
  - {cmd: BLPOP other k 0, client: a, expect: [k, x]}
  - {cmd: BLPOP k 0, client: b, expect: [k, z]}
  - {cmd: RPUSH k x y, expect: 2}
  - {cmd: RPUSH k z, expect: 1}
  - {cmd: EXISTS k, expect: 0}
