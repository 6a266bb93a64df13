name: Before Redis 7.0, SET and EXPIRE send a relative timeout
tags: [set, expire]
requires: [redis 6.2]
steps:
  - {cmd: SET k v EX 60, propagates: [SET k v PX 60000]}
  - {cmd: EXPIRE k 30, propagates: [EXPIRE k 30]}
