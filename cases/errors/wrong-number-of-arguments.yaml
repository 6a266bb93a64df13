name: The timeout commands refuse too few or too many arguments
tags: [expire, ttl, persist]
steps:
  - SET k v PX 60000
  - {cmd: EXPIRE k, error: ERR wrong number of arguments}
  - {cmd: PEXPIREAT k, error: ERR wrong number of arguments}
  - {cmd: TTL k k, error: ERR wrong number of arguments}
  - {cmd: PTTL, error: ERR wrong number of arguments}
  - {cmd: PERSIST k k, error: ERR wrong number of arguments}
  - {cmd: SETEX k 60, error: ERR wrong number of arguments}
  - {cmd: PTTL k, expect: 60000}
