name: COPY gives the copy's fields deadlines of their own
tags: [copy]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 1 f
  - {cmd: COPY h new, expect: 1}
  - {cmd: HPERSIST h FIELDS 1 f, expect: [1]}
  - {cmd: HPTTL new FIELDS 2 f g, expect: [60000, -1]}
