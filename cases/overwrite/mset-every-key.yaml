name: MSET clears the timeout of every key that it names
tags: [mset]
steps:
  - SET a old PX 60000
  - SET b old PX 60000
  - MSET a new b new
  - {cmd: PTTL a, expect: -1}
  - {cmd: PTTL b, expect: -1}
