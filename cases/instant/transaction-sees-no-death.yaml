name: No key dies between the commands of a transaction
tags: [multi, get, keys, scan]
steps:
  - SET k 1 PX 100
  - MULTI
  - GET k
  - KEYS *
  - SCAN 0
  - INCR k
  - cmd: EXEC
    takes: 1s
    expect: {one_of: [[1, [k], [0, [k]], 2], [null, [], [0, []], 1]]}
  - {cmd: PTTL k, expect: {one_of: [-2, -1]}}
