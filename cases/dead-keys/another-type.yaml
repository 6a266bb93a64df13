name: A dead key does not cause a type error
tags: [rpush, get]
steps:
  - SET a v PX 10
  - RPUSH b a b c
  - PEXPIRE b 10
  - advance: 40ms
  - {cmd: RPUSH a x, expect: 1}
  - {cmd: GET b, expect: null}
