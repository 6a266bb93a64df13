name: An unknown command is refused in the words of the release
tags: [errors]
steps:
  - SET k v PX 60000
  - {cmd: EXPIRES k 10, error: ERR unknown command}
  - {cmd: EXPIRES, error: ERR unknown command}
  - {cmd: PTTL k, expect: 60000}
