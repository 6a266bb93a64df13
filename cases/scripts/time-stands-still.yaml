name: A key that a script gives 1 ms is alive for the rest of that script
tags: [eval, boundary]
steps:
  - cmd:
      - EVAL
      - |
        redis.call('SET', KEYS[1], 'v', 'PX', 1)
        return {redis.call('PTTL', KEYS[1]), redis.call('GET', KEYS[1])}
      - 1
      - k
    expect: [1, v]
  - advance: 2ms
  - {cmd: GET k, expect: null}
