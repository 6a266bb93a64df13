name: ZRANK WITHSCORE keeps the deadline, whether or not the release has it
tags: [zrank, withscore]
errors: allowed
steps:
  - ZADD k 1 a 2 b 3 c
  - PEXPIRE k 60000
  - ZRANK k b WITHSCORE
  - {cmd: PTTL k, expect: 60000}
