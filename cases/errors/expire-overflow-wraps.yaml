name: Seconds that would wrap round to a short timeout do not delete the key
description: >-
  Redis 6.2 accepts this number and sets a timeout of nine seconds. Later releases refuse it.
tags: [expire, overflow, defect]
errors: allowed
steps:
  - SET k v
  - EXPIRE k 18446744073709561
  - PTTL k
  - {cmd: GET k, expect: v}
