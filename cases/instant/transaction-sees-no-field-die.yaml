name: No field dies between the commands of a transaction
tags: [multi, hget, hkeys, hscan, hrandfield, hpttl, httl, hpersist]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f v
  - HPEXPIRE h 1500 FIELDS 1 f
  - MULTI
  - HKEYS h
  - HSCAN h 0
  - HRANDFIELD h
  - HGET h f
  - HPTTL h FIELDS 1 f
  - HTTL h FIELDS 1 f
  - HPERSIST h FIELDS 1 f
  - cmd: EXEC
    takes: 2s
    expect:
      one_of:
        - [[f], [0, [f, v]], f, v, [1500], [2], [1]]
        - [[], [0, []], null, null, [-2], [-2], [-2]]
  - {cmd: HGET h f, expect: {one_of: [v, null]}}
