name: A lock taken with SET NX PX passes to another client once it expires
tags: [set]
steps:
  - {cmd: SET lock a NX PX 500, expect: OK}
  - {cmd: SET lock b NX PX 60000, client: other, expect: null}
  - advance: 600ms
  - {cmd: SET lock b NX PX 60000, client: other, expect: OK}
  - {cmd: GET lock, expect: b}
