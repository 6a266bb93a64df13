name: RENAME of a permanent key clears the destination's timeout
tags: [rename]
steps:
  - SET a new
  - SET b old PX 300
  - RENAME a b
  - {cmd: PTTL b, expect: -1}
  - advance: 500ms
  - {cmd: GET b, expect: new}
