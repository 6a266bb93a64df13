name: A timeout queued after a second MULTI is set only if the release lets the transaction run
tags: [multi]
errors: allowed
steps:
  - SET k v
  - MULTI
  - {cmd: MULTI, error: ERR}
  - {cmd: EXPIRE k 60, expect: QUEUED}
  - EXEC
  - {cmd: PTTL k, expect: {one_of: [-1, 60000]}}
