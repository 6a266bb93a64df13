name: A list refreshed by RPUSH and EXPIRE at each page view lasts until 60 idle seconds pass
tags: [rpush, expire]
steps:
  - MULTI
  - RPUSH views /home
  - EXPIRE views 60
  - {cmd: EXEC, expect: [1, 1]}
  - advance: 59s
  - MULTI
  - RPUSH views /shop
  - EXPIRE views 60
  - {cmd: EXEC, expect: [2, 1]}
  - advance: 60s
  - {cmd: LRANGE views 0 -1, expect: [/home, /shop]}
  - advance: 1ms
  - MULTI
  - RPUSH views /home
  - EXPIRE views 60
  - {cmd: EXEC, expect: [1, 1]}
