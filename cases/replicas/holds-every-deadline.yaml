name: A replica holds the same deadlines as its primary
tags: [replica]
replicas: 1
steps:
  - SET a v PX 60000
  - SET b v
  - EXPIRE b 30
  - SET c v
  - PEXPIREAT c 1700000090000
  - advance: 10ms
  - {cmd: PTTL a, node: replica, expect: 59990}
  - {cmd: PTTL b, node: replica, expect: 29990}
  - {cmd: PTTL c, node: replica, expect: 89990}
