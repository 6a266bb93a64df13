name: LREM and LSET with extreme numbers keep the deadline, whether or not they are refused
description: >-
  From Redis 7.2, LSET cuts its index to 32 bits.
tags: [lrem, lset, defect]
errors: allowed
steps:
  - RPUSH k a b c
  - PEXPIRE k 60000
  - LREM k -9223372036854775808 x
  - LSET k 4294967296 x
  - {cmd: PTTL k, expect: 60000}
