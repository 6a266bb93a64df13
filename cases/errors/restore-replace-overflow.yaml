name: RESTORE REPLACE with a timeout that overflows is refused, or loses the key that was there
description: >-
  Every release answers OK. A corrected server refuses the timeout, and leaves the old value and deadline.
tags: [restore, overflow, defect]
errors: allowed
steps:
  - SET k old PX 90000
  - {cmd: DUMP k, save: payload}
  - {cmd: [RESTORE, k, 9223372036854775806, {saved: payload}, REPLACE]}
  - advance: 100ms
  - {cmd: PTTL k, expect: {one_of: [-2, 89900]}}
