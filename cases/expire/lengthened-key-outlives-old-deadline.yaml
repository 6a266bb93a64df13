name: A key whose timeout was lengthened outlives its old deadline
tags: [pexpire]
steps:
  - SET k v PX 300
  - {cmd: PEXPIRE k 60000, expect: 1}
  - advance: 500ms
  - {cmd: GET k, expect: v}
  - {cmd: PTTL k, expect: 59500}
