name: A key that the background cycle reclaimed stays gone after a backward jump
tags: [jump]
steps:
  - SET k v EX 10
  - advance: 20s
  - jump: -20s
  - {cmd: GET k, expect: null}
