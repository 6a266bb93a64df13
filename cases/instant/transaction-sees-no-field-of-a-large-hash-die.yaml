name: No field of a hash in its large encoding dies between the commands of a transaction
tags: [multi, hgetall, hscan, hrandfield, hpttl, hpersist]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f v gone a-value-of-over-sixty-four-bytes-takes-a-hash-out-of-its-compact-encoding
  - HPEXPIRE h 1500 FIELDS 1 f
  - HPEXPIRE h 1 FIELDS 1 gone
  - advance: 10ms
  - MULTI
  - HGETALL h
  - HSCAN h 0
  - HRANDFIELD h
  - HPTTL h FIELDS 1 f
  - HPERSIST h FIELDS 1 f
  - cmd: EXEC
    takes: 2s
    expect: {one_of: [[[f, v], [0, [f, v]], f, [1490], [1]], [[], [0, []], null, [-2], [-2]]]}
