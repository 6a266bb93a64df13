name: A primary that becomes a replica answers its blocked clients with an error
tags: [blpop]
replicas: 1
steps:
  - {cmd: BLPOP k 0, client: other, expect: {error: UNBLOCKED}}
  - promote: replica
  - {follow: replica, node: primary}
  - {cmd: RPUSH k x, node: replica}
  - {cmd: LLEN k, client: other, expect: 1}
