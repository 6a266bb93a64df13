name: GEOADD keeps the geo set's deadline
tags: [geoadd]
steps:
  - GEOADD k 2.35 48.85 paris 4.83 45.76 lyon
  - PEXPIRE k 60000
  - advance: 10ms
  - {cmd: GEOADD k 5.37 43.3 marseille, expect: 1}
  - {cmd: PTTL k, expect: 59990}
