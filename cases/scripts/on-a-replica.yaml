name: A script on a replica reclaims no dead key, and cannot set a timeout
tags: [eval]
replicas: 1
steps:
  - SET k v PX 10
  - SET other v
  - advance: 40ms
  - {cmd: [EVAL, "return redis.call('GET', KEYS[1])", 1, k], node: replica}
  - {cmd: [EVAL, "return type(redis.pcall('EXPIRE', KEYS[1], 9).err)", 1, other], node: replica, expect: string}
  - {cmd: PTTL other, node: replica, expect: -1}
