name: In RESP3, EXPIRE, PERSIST and the TTL commands still answer with integers
tags: [expire, persist, ttl]
protocol: 3
steps:
  - SET k v
  - {cmd: EXPIRE k 60, expect: {int: 1}}
  - {cmd: TTL k, expect: {int: 60}}
  - {cmd: PTTL k, expect: {int: 60000}}
  - {cmd: PERSIST k, expect: {int: 1}}
  - {cmd: PERSIST k, expect: {int: 0}}
