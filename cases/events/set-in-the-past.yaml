name: SET with a past deadline stores a dead key or nothing, by release
tags: [set]
steps:
  - {cmd: SET k v EXAT 1, expect: OK}
  - {cmd: DBSIZE, expect: {between: [0, 1]}}
  - {cmd: GET k, expect: null}
  - {cmd: DBSIZE, expect: 0}
  - {cmd: SET k old, events: [set k]}
  - {cmd: SET k new EXAT 1, expect: OK}
  - {cmd: GET k, expect: null}
