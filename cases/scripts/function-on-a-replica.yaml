name: A function reaches a replica, and hides a dead key there
tags: [fcall_ro]
requires: [redis >= 7.0, valkey]
replicas: 1
steps:
  - cmd:
      - FUNCTION
      - LOAD
      - |
        #!lua name=timeouts
        local function left(keys) return redis.call('PTTL', keys[1]) end
        redis.register_function{function_name = 'left', callback = left, flags = {'no-writes'}}
  - SET k v PX 20
  - {cmd: FCALL_RO left 1 k, node: replica, expect: 20}
  - advance: 21ms
  - {cmd: FCALL_RO left 1 k, node: replica, expect: -2}
