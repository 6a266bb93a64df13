name: SET IFDEQ replaces the timeout only when the digest matches
tags: [set]
requires: [redis >= 8.4]
steps:
  - SET k v PX 60000
  - {cmd: DIGEST k, expect: f7042be43fb80714}
  - {cmd: SET k v IFDEQ 0123456789abcdef PX 30000, expect: null}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: SET k v IFDEQ f7042be43fb80714 PX 30000, expect: OK}
  - {cmd: PTTL k, expect: 30000}
  - {cmd: SET k v IFDEQ f7042be43fb80714, expect: OK}
  - {cmd: PTTL k, expect: -1}
