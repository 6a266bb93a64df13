name: HEXPIRE and HPERSIST announce once for the key, and only if they changed a field
tags: [hexpire, hpersist, fields]
requires: [redis >= 7.4, valkey >= 9.0]
steps:
  - HSET h f 1 g 2
  - {cmd: HEXPIRE h 60 FIELDS 2 f g, events: [hexpire h]}
  - {cmd: HEXPIRE h 30 NX FIELDS 1 f, events: []}
  - {cmd: HPERSIST h FIELDS 2 f g, events: [hpersist h]}
  - {cmd: HPERSIST h FIELDS 1 f, events: []}
