name: A bad timeout fails inside EXEC, and the commands around it run
tags: [exec]
steps:
  - MULTI
  - SET k v
  - EXPIRE k ten
  - APPEND k w
  - {cmd: EXEC, expect: [OK, {error: ERR value is not an integer}, 2]}
  - {cmd: PTTL k, expect: -1}
