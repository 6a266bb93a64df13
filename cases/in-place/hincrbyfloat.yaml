name: HINCRBYFLOAT keeps the hash's deadline
tags: [hincrbyfloat]
steps:
  - HSET k f 1 g 2
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: HINCRBYFLOAT k f 0.5, expect: 1.5}
  - {cmd: PTTL k, expect: 59990}
