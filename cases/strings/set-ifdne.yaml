name: SET IFDNE replaces the timeout only when the digest differs
tags: [set]
requires: [redis >= 8.4]
steps:
  - SET k v PX 60000
  - {cmd: DIGEST k, expect: f7042be43fb80714}
  - {cmd: SET k v IFDNE f7042be43fb80714 PX 30000, expect: null}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: SET k v IFDNE 0123456789abcdef PX 30000, expect: OK}
  - {cmd: PTTL k, expect: 30000}
  - {cmd: SET k v IFDNE 0123456789abcdef, expect: OK}
  - {cmd: PTTL k, expect: -1}
