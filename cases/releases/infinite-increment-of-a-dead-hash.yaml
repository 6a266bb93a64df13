name: HINCRBYFLOAT by infinity on a dead hash fails and shows none of its fields
description: >-
  Before Redis 7.0.10 it leaves an empty hash behind. DBSIZE shows that, and keeps this case off
  servers that are not disposable.
tags: [hincrbyfloat, defect]
steps:
  - HSET h f 1 g 2
  - PEXPIRE h 10
  - advance: 40ms
  - {cmd: HINCRBYFLOAT h f inf, error: ERR}
  - DBSIZE
  - {cmd: HGETALL h, expect: []}
