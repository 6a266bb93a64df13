name: ZINTERSTORE clears the destination's timeout whatever its options
tags: [zinterstore, store]
steps:
  - ZADD src 2 a
  - SET dst old PX 30000
  - {cmd: ZINTERSTORE dst 2 src src WEIGHTS 1 3 AGGREGATE MAX, expect: 1}
  - {cmd: ZSCORE dst a, expect: 6}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: ZINTERSTORE dst 2 src src WEIGHTS 1 3 AGGREGATE MIN, expect: 1}
  - {cmd: ZSCORE dst a, expect: 2}
