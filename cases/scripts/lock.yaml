name: A lock's owner cannot release it once it has expired and another holds it
tags: [eval, evalsha]
steps:
  - cmd:
      - SCRIPT
      - LOAD
      - if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end return 0
    save: release
  - SET lock first NX PX 100
  - advance: 300ms
  - {cmd: SET lock second NX PX 60000, expect: OK}
  - {cmd: [EVALSHA, {saved: release}, 1, lock, first], expect: 0}
  - {cmd: [EVALSHA, {saved: release}, 1, lock, second], expect: 1}
