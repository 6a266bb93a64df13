name: A ZADD XX that names a long member keeps the deadline, whether or not it changes the encoding
tags: [zadd]
steps:
  - ZADD z 1 a
  - PEXPIRE z 60000
  - ZADD z XX 1 xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - ZADD z -0 b
  - ZSCORE z b
  - {cmd: PTTL z, expect: 60000}
