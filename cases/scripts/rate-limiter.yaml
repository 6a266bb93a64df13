name: A counter that a script starts keeps its first deadline
tags: [eval, boundary]
steps:
  - cmd: &count
      - EVAL
      - |
        local count = redis.call('INCR', KEYS[1])
        if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
        return count
      - 1
      - k
      - 1000
    expect: 1
  - advance: 1s
  - {cmd: *count, expect: 2}
  - advance: 1ms
  - {cmd: *count, expect: 1}
