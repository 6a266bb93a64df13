name: A function survives a restart and sees the old deadline, while a cached script does not survive
tags: [fcall, evalsha]
requires: [redis >= 7.0, valkey]
steps:
  - cmd:
      - FUNCTION
      - LOAD
      - |
        #!lua name=timeouts
        redis.register_function('left', function(keys) return redis.call('PTTL', keys[1]) end)
  - {cmd: SCRIPT LOAD "return 1", save: sha}
  - SET k v PX 60000
  - stop: primary
  - advance: 1s
  - start: primary
  - {cmd: FCALL left 1 k, expect: 59000}
  - {cmd: [EVALSHA, {saved: sha}, 0], error: NOSCRIPT}
