name: RENAME of a key that dies meanwhile either moves it or leaves the destination alone
tags: [rename]
steps:
  - SET a new PX 100
  - SET b old
  - {cmd: RENAME a b, takes: 1s, expect: {one_of: [OK, {error: ERR}]}}
  - {cmd: GET b, expect: {one_of: [null, old]}}
