name: Timeouts belong to the exact bytes of a name
tags: [set]
steps:
  - SET "k\x00a" v PX 20
  - SET "k\x00b" v PX 60000
  - SET clé v PX 30000
  - SET "" v PX 40000
  - advance: 200ms
  - {cmd: EXISTS "k\x00a", expect: 0}
  - {cmd: PTTL "k\x00b", expect: 59800}
  - {cmd: PTTL clé, expect: 29800}
  - {cmd: PTTL "", expect: 39800}
