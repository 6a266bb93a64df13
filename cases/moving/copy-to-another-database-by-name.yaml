name: COPY DB under a new name leaves nothing in the first database
tags: [copy]
steps:
  - SET a v PX 60000
  - {cmd: COPY a b DB 1, expect: 1}
  - {cmd: EXISTS b, expect: 0}
  - SELECT 1
  - {cmd: PTTL b, expect: 60000}
