name: In RESP3, INCREX BYFLOAT answers with doubles and sets its timeout
tags: [increx]
requires: [redis >= 8.8]
protocol: 3
steps:
  - {cmd: INCREX k BYFLOAT 1.5 EX 60, expect: [1.5, 1.5]}
  - {cmd: PTTL k, expect: 60000}
