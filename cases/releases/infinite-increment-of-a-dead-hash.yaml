name: HINCRBYFLOAT by infinity on a dead hash fails and shows none of its fields
description: >-
  Before Redis 7.0.10 it leaves an empty hash behind.
tags: [hincrbyfloat, defect]
steps:
  - HSET h f 1 g 2
  - PEXPIRE h 10
  - advance: 40ms
  - {cmd: HINCRBYFLOAT h f inf, error: ERR}
  - EXISTS h
  - {cmd: HGETALL h, expect: []}
