name: EXPIRE refuses a bad time even when the key is missing
tags: [expire]
steps:
  - {cmd: EXPIRE missing ten, error: ERR value is not an integer}
