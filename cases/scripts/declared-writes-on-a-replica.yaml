name: A replica refuses a script that declares writes, and runs one that declares none
tags: [eval]
requires: [redis >= 7.0, valkey]
replicas: 1
errors: allowed
steps:
  - SET k v PX 60000
  - {cmd: [EVAL, "#!lua\nreturn redis.call('PERSIST', KEYS[1])", 1, k], node: replica}
  - {cmd: [EVAL, "#!lua flags=no-writes\nreturn redis.call('PTTL', KEYS[1])", 1, k], node: replica, expect: 60000}
