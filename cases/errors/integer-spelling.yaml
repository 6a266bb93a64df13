name: EXPIRE refuses a plus sign, a leading zero, a space, hexadecimal and an exponent
tags: [expire]
steps:
  - SET k v
  - {cmd: EXPIRE k +60, error: ERR value is not an integer}
  - {cmd: EXPIRE k 060, error: ERR value is not an integer}
  - {cmd: EXPIRE k " 60", error: ERR value is not an integer}
  - {cmd: EXPIRE k 0x3c, error: ERR value is not an integer}
  - {cmd: EXPIRE k 6e1, error: ERR value is not an integer}
  - {cmd: EXPIRE k -0, error: ERR value is not an integer}
  - {cmd: PTTL k, expect: -1}
