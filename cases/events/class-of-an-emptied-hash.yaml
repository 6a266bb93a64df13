name: A hash that loses its last field to a timeout raises del in the class g
tags: [notifications, fields]
requires: [redis >= 7.4, valkey >= 9.0]
config: {notify-keyspace-events: Eg}
steps:
  - {repeat: 4, steps: [HSET h$i f 1, HPEXPIRE h$i 10 FIELDS 1 f]}
  - {cmd: HPEXPIRE h0 0 FIELDS 1 f, events: [del h0]}
  - advance: 40ms
  - HGET h1 f
  - HMGET h2 f
  - advance: 1s
  - {cmd: DBSIZE, expect: 0}
