name: A counter refreshed by INCR and EXPIRE at each page view lasts until 60 idle seconds pass
tags: [incr, expire]
steps:
  - MULTI
  - INCR views
  - EXPIRE views 60
  - {cmd: EXEC, expect: [1, 1]}
  - advance: 59s
  - MULTI
  - INCR views
  - EXPIRE views 60
  - {cmd: EXEC, expect: [2, 1]}
  - advance: 60s
  - {cmd: GET views, expect: 2}
  - advance: 1ms
  - MULTI
  - INCR views
  - EXPIRE views 60
  - {cmd: EXEC, expect: [1, 1]}
