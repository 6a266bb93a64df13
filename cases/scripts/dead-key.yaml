name: A script finds a dead key missing and reclaims it
tags: [eval]
steps:
  - SET k v PX 10
  - advance: 40ms
  - {cmd: 'EVAL "return redis.call(''EXISTS'', KEYS[1])" 1 k', expect: 0, events: [expired k]}
