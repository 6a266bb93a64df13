name: XREAD with + gives the last entry in the releases that take it
tags: [xread, stream]
errors: allowed
steps:
  - XADD k 1-1 f v
  - XREAD STREAMS k +
  - {cmd: XREAD STREAMS k j 0, error: ERR}
