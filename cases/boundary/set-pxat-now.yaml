name: SET PXAT with the present time leaves nothing a millisecond later
description: >-
  Releases that drop a value with a past deadline at once count the present as past. The others
  keep it through this millisecond.
tags: [set]
steps:
  - {cmd: SET k v PXAT 1700000000000, expect: OK}
  - EXISTS k
  - advance: 1ms
  - {cmd: EXISTS k, expect: 0}
