name: OBJECT IDLETIME reclaims a dead key
tags: [object]
steps:
  - SET a v PX 10
  - advance: 40ms
  - {cmd: OBJECT IDLETIME a, expect: null}
  - {cmd: DBSIZE, expect: 0}
