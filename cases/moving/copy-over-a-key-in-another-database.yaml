name: COPY DB of a permanent key leaves no timeout on the key that it replaces, live or dead
tags: [copy]
steps:
  - SET live old PX 60000
  - SET dead old PX 10
  - MOVE live 1
  - MOVE dead 1
  - SET live new
  - SET dead new
  - advance: 40ms
  - {cmd: COPY live live DB 1 REPLACE, expect: 1}
  - {cmd: COPY dead dead DB 1, expect: 1}
  - SELECT 1
  - {cmd: PTTL live, expect: -1}
  - {cmd: PTTL dead, expect: -1}
