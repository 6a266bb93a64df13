name: PFMERGE leaves source and destination their own deadlines
tags: [pfmerge]
steps:
  - PFADD src a b
  - PEXPIRE src 60000
  - PFADD dst a b
  - PEXPIRE dst 30000
  - advance: 10ms
  - {cmd: PFMERGE dst src, expect: OK}
  - {cmd: PTTL src, expect: 59990}
  - {cmd: PTTL dst, expect: 29990}
