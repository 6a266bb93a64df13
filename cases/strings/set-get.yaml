name: SET GET returns the old value and treats the timeout as a plain SET does
tags: [set, get]
steps:
  - {cmd: SET k a GET PX 60000, expect: null}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: SET k b GET KEEPTTL, expect: a}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: SET k c GET, expect: b}
  - {cmd: PTTL k, expect: -1}
