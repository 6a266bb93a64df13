name: A key made again after DEL is not reclaimed at the old deadline
tags: [del]
steps:
  - SET k old PX 100
  - DEL k
  - RPUSH k new
  - advance: 300ms
  - {cmd: LRANGE k 0 -1, expect: [new]}
