name: A deadline keeps its milliseconds through `cjson`, `cmsgpack` and `struct`
tags: [eval]
steps:
  - SET k v
  - cmd:
      - EVAL
      - |
        local json = cjson.encode({at = tonumber(ARGV[1])})
        local job = cmsgpack.unpack(cmsgpack.pack(cjson.decode(json)))
        redis.call('PEXPIREAT', KEYS[1], (struct.unpack('>I6', struct.pack('>I6', job.at))))
        return json
      - 1
      - k
      - 1700000060001
    expect: '{"at":1700000060001}'
  - {cmd: PTTL k, expect: 60001}
