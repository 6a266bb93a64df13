name: An LTRIM that removes nothing keeps the deadline, and only some releases tell watchers
tags: [ltrim, watch]
steps:
  - RPUSH l a
  - PEXPIRE l 60000
  - WATCH l
  - LTRIM l 0 -1
  - MULTI
  - EXEC
  - {cmd: PTTL l, expect: 60000}
