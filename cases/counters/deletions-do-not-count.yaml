name: Deleting, overwriting, persisting or flushing a volatile key is no expiry
tags: [info]
steps:
  - {repeat: 4, steps: [SET k$i v PX 100]}
  - DEL k0
  - SET k1 w
  - PERSIST k2
  - {cmd: INFO keyspace, expect: {field: [db0.expires, 1]}}
  - FLUSHALL
  - advance: 1s
  - {cmd: INFO stats, expect: {field: [expired_keys, 0]}}
