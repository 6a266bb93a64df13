name: DECRBY of the least integer keeps the deadline, whether or not it is refused
tags: [decrby]
errors: allowed
steps:
  - SET k 0 PX 60000
  - DECRBY k -9223372036854775808
  - {cmd: PTTL k, expect: 60000}
