name: SET KEEPTTL on a missing or permanent key gives no timeout
tags: [set]
steps:
  - {cmd: SET k v KEEPTTL, expect: OK}
  - {cmd: PTTL k, expect: -1}
  - {cmd: SET k w KEEPTTL, expect: OK}
  - {cmd: PTTL k, expect: -1}
