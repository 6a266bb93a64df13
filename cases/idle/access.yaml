name: A read, TOUCH and any change of a timeout count as an access
tags: [object, touch, expire, persist, getex]
steps:
  - {repeat: 6, steps: [SET k$i v EX 100]}
  - advance: 5s
  - GET k0
  - {cmd: TOUCH k1 missing, expect: 1}
  - EXPIRE k2 200
  - PERSIST k3
  - GETEX k4 EX 200
  - SET k5 w KEEPTTL
  - advance: 2s
  - {repeat: 6, steps: [{cmd: OBJECT IDLETIME k$i, expect: 2}]}
  - {cmd: PTTL k1, expect: 93000}
