name: A pause ends by itself, and a shorter one does not end it sooner
tags: [pause]
steps:
  - SET k v PX 10
  - CLIENT PAUSE 2000 WRITE
  - CLIENT PAUSE 500 WRITE
  - advance: 1999ms
  - {cmd: GET k, expect: null}
  - {cmd: DBSIZE, expect: 1}
  - advance: 101ms
  - {cmd: DBSIZE, expect: 0}
  - {cmd: SET k v, expect: OK}
