name: Each blocking pop and move times out with nil, and takes nothing afterwards
tags: [brpop, blmove, brpoplpush, bzpopmin, bzpopmax]
steps:
  - {cmd: BRPOP l 0.5, client: a, expect: null}
  - {cmd: BLMOVE l dst LEFT LEFT 0.5, client: b, expect: null}
  - {cmd: BRPOPLPUSH l dst 0.5, client: c, expect: null}
  - {cmd: BZPOPMIN z 0.5, client: d, expect: null}
  - {cmd: BZPOPMAX z 0.5, client: e, expect: null}
  - advance: 501ms
  - RPUSH l x
  - ZADD z 1 m
  - {cmd: EXISTS l z dst, expect: 2}
