name: volatile-lrm evicts only volatile keys, and allkeys-lrm the rest
tags: [maxmemory]
requires: [redis >= 8.6]
steps:
  - SET a v EX 100
  - SET b v
  - CONFIG SET maxmemory-policy volatile-lrm
  - {cmd: CONFIG SET maxmemory 1, events: [evicted a]}
  - {cmd: CONFIG SET maxmemory-policy allkeys-lrm, events: [evicted b]}
