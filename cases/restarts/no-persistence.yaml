name: Without persistence a restart forgets keys and timeouts alike
tags: [restart]
persistence: none
steps:
  - SET k v EX 100
  - stop: primary
  - start: primary
  - {cmd: PTTL k, expect: -2}
  - RPUSH k a
  - {cmd: PTTL k, expect: -1}
