name: After a backward jump an untouched dead key is alive again, and a touched one stays gone
tags: [jump]
steps:
  - SET touched v EX 10
  - SET untouched v EX 10
  - jump: 20s
  - {cmd: GET touched, expect: null}
  - jump: -15s
  - {cmd: GET touched, expect: null}
  - {cmd: GET untouched, expect: v}
  - {cmd: PTTL untouched, expect: 5000}
