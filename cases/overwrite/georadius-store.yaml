name: GEORADIUS STORE clears the destination's timeout and keeps the source's
tags: [georadius, store]
steps:
  - GEOADD src 2.35 48.85 paris 4.83 45.76 lyon
  - PEXPIRE src 60000
  - GEOADD dst 2.35 48.85 paris 4.83 45.76 lyon
  - PEXPIRE dst 30000
  - {cmd: GEORADIUS src 2.35 48.85 10 km STORE dst, expect: 1}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: PTTL src, expect: 60000}
