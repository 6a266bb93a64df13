name: A queued timeout counts from EXEC
tags: [exec]
steps:
  - SET k v
  - MULTI
  - {cmd: PEXPIRE k 60000, expect: QUEUED}
  - advance: 300ms
  - {cmd: EXEC, expect: [1]}
  - {cmd: PTTL k, expect: 60000}
