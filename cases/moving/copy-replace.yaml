name: COPY REPLACE gives the destination the source's state, with or without a timeout
tags: [copy]
steps:
  - SET volatile v PX 60000
  - SET permanent v
  - SET k v PX 30000
  - {cmd: COPY volatile k REPLACE, expect: 1}
  - {cmd: PTTL k, expect: 60000}
  - {cmd: COPY permanent k REPLACE, expect: 1}
  - {cmd: PTTL k, expect: -1}
