name: GEOSEARCHSTORE clears the destination's timeout and keeps the source's
tags: [geosearchstore, store]
steps:
  - GEOADD src 2.35 48.85 paris 4.83 45.76 lyon
  - PEXPIRE src 60000
  - GEOADD dst 2.35 48.85 paris 4.83 45.76 lyon
  - PEXPIRE dst 30000
  - {cmd: GEOSEARCHSTORE dst src FROMMEMBER paris BYRADIUS 10 km, expect: 1}
  - {cmd: PTTL dst, expect: -1}
  - {cmd: PTTL src, expect: 60000}
