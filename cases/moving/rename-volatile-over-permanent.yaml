name: RENAME of a volatile key makes the destination volatile
tags: [rename]
steps:
  - SET a new PX 60000
  - SET b old
  - RENAME a b
  - {cmd: PTTL b, expect: 60000}
