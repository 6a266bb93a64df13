name: ZUNIONSTORE AGGREGATE COUNT clears the timeout as the other aggregates do
tags: [zunionstore, aggregate]
requires: [redis >= 8.8]
steps:
  - ZADD src 5 a
  - SET dst old PX 60000
  - {cmd: ZUNIONSTORE dst 2 src src AGGREGATE COUNT, expect: 1}
  - {cmd: ZSCORE dst a, expect: 2}
  - {cmd: PTTL dst, expect: -1}
