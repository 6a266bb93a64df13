name: SET XX sets or clears the timeout only of a key that exists
tags: [set]
steps:
  - {cmd: SET k a XX PX 60000, expect: null}
  - {cmd: EXISTS k, expect: 0}
  - SET k a
  - {cmd: SET k b XX PX 60000, expect: OK}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: SET k c XX, expect: OK}
  - {cmd: PTTL k, expect: -1}
