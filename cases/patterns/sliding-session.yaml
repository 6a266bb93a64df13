name: A session read with GETEX outlives its first deadline
tags: [getex]
steps:
  - SET session v PX 600
  - advance: 200ms
  - {cmd: GETEX session PX 900, expect: v}
  - advance: 500ms
  - {cmd: GET session, expect: v}
  - advance: 500ms
  - {cmd: GET session, expect: null}
