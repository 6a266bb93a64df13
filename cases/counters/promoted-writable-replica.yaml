name: A promoted replica reclaims the keys that its own clients gave a timeout, and counts them
description: Releases differ in when they empty the replica's list of such keys.
tags: [info, replica]
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - {cmd: SET k v EX 2, node: replica}
  - promote: replica
  - advance: 1s
  - {cmd: INFO stats, node: replica, expect: {field: [expired_keys, 0]}}
  - advance: 2s
  - {cmd: INFO stats, node: replica, expect: {field: [expired_keys, 1]}}
