name: A rewritten AOF keeps a stream's deadline, last id and times of delivery, even if it is empty
tags: [stream, aof, rewrite]
persistence: aof
steps:
  - XADD k 1-1 f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - XADD j MAXLEN 0 5-1 f v
  - PEXPIRE k 60000
  - PEXPIRE j 50000
  - {cmd: CONFIG SET aof-use-rdb-preamble no, expect: OK}
  - BGREWRITEAOF
  - stop: primary
  - jump: 1s
  - start: primary
  - {cmd: XPENDING k g - + 10, expect: [[1-1, a, 1000, 1]]}
  - {cmd: PTTL k, expect: 59000}
  - {cmd: PTTL j, expect: 49000}
  - {cmd: XADD j 5-1 f v, error: ERR}
