name: A field whose timeout was cleared counts as having none for XX, GT, NX and LT
tags: [hexpire, hpersist]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 60000 FIELDS 2 f g
  - HPERSIST h FIELDS 2 f g
  - {cmd: HPEXPIRE h 90000 XX FIELDS 1 f, expect: [0]}
  - {cmd: HPEXPIRE h 90000 GT FIELDS 1 f, expect: [0]}
  - {cmd: HPEXPIRE h 90000 NX FIELDS 1 f, expect: [1]}
  - {cmd: HPEXPIRE h 90000 LT FIELDS 1 g, expect: [1]}
  - {cmd: HPTTL h FIELDS 2 f g, expect: [90000, 90000]}
