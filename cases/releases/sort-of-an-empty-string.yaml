name: SORT of an empty string keeps the deadline, whether or not it counts as a number
tags: [sort]
errors: allowed
steps:
  - RPUSH k 1 ""
  - PEXPIRE k 60000
  - SORT k
  - {cmd: PTTL k, expect: 60000}
