name: COPY DB carries the deadline to another database
tags: [copy]
steps:
  - SET k v PX 60000
  - {cmd: COPY k k DB 1, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - SELECT 1
  - {cmd: PTTL k, expect: 60000}
