name: DELEX IFDEQ takes the key and its timeout only when the digest matches
tags: [delex]
requires: [redis >= 8.4]
steps:
  - SET k v PX 60000
  - {cmd: DELEX k IFDEQ 0123456789abcdef, expect: 0}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: DELEX k IFDEQ f7042be43fb80714, expect: 1}
  - APPEND k w
  - {cmd: PTTL k, expect: -1}
