name: Whether a read that gets nothing resets the idle time of its consumer
tags: [xinfo, xreadgroup, stream]
steps:
  - XADD k 1-1 f v
  - XGROUP CREATE k g 0
  - XREADGROUP GROUP g a STREAMS k >
  - PEXPIRE k 60000
  - advance: 100ms
  - {cmd: XREADGROUP GROUP g a STREAMS k >, expect: null}
  - {cmd: XREADGROUP GROUP g b STREAMS k >, expect: null}
  - advance: 10ms
  - XINFO CONSUMERS k g
  - {cmd: XGROUP DELCONSUMER k g nobody, expect: 0}
  - {cmd: PTTL k, expect: 59890}
