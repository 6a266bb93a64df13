name: The field commands answer -2 for each field of a missing key
tags: [hexpire, httl, hpersist]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - {cmd: HEXPIRE h 60 FIELDS 2 f g, expect: [-2, -2]}
  - {cmd: HTTL h FIELDS 2 f g, expect: [-2, -2]}
  - {cmd: HPERSIST h FIELDS 2 f g, expect: [-2, -2]}
  - {cmd: EXISTS h, expect: 0}
