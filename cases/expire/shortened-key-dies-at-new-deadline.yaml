name: A key whose timeout was shortened dies at its new deadline
tags: [pexpire]
steps:
  - SET k v PX 60000
  - {cmd: PEXPIRE k 20, expect: 1}
  - advance: 200ms
  - {cmd: GET k, expect: null}
