name: A timeout of a year ends on time
tags: [tick]
steps:
  - SET k v EX 31536000
  - advance: 31535999s
  - {cmd: PTTL k, expect: 1000}
  - {advance: 2s, events: [expired k]}
