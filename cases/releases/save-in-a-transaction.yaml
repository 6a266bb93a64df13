name: SAVE in a transaction keeps a deadline, whether or not the release allows it
tags: [save]
errors: allowed
steps:
  - SET k v PX 60000
  - MULTI
  - SAVE
  - EXEC
  - {cmd: PTTL k, expect: 60000}
