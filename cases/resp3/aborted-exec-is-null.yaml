name: In RESP3, an EXEC aborted by an expiry answers with null
tags: [exec]
protocol: 3
steps:
  - SET k v PX 400
  - WATCH k
  - advance: 600ms
  - MULTI
  - GET k
  - {cmd: EXEC, expect: null}
