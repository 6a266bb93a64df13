name: Before Redis 2.1.3, EXPIRE on a volatile key answered 0 and changed nothing
tags: [expire]
requires: [redis < 2.2]
steps:
  - SET k v
  - {cmd: EXPIRE k 100, expect: 1}
  - {cmd: EXPIRE k 500, expect: 0}
  - {cmd: TTL k, expect: 100}
