name: A woken BRPOPLPUSH makes a new, permanent list if its destination has died meanwhile
tags: [brpoplpush]
active_expiry: off
steps:
  - RPUSH dst old
  - PEXPIRE dst 10
  - {cmd: BRPOPLPUSH src dst 0, client: other, expect: x}
  - advance: 40ms
  - RPUSH src x
  - {cmd: LRANGE dst 0 -1, expect: [x]}
  - {cmd: PTTL dst, expect: -1}
