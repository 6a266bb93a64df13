name: A key stored by SETEX for one second, late in a second, lives into the next one
tags: [setex]
steps:
  - advance: 700ms
  - SETEX k 1 v
  - advance: 600ms
  - {cmd: GET k, expect: v}
  - advance: 600ms
  - {cmd: GET k, expect: null}
