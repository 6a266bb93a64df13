name: A write in the AOF applies to the value that it found, though the deadline has since passed
tags: [aof]
persistence: aof
steps:
  - SET a 5 EX 10
  - INCR a
  - SET b 5 EX 10
  - INCR b
  - PERSIST b
  - crash: primary
  - advance: 100s
  - start: primary
  - {cmd: GET a, expect: null}
  - {cmd: GET b, expect: 6}
