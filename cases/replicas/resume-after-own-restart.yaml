name: A replica loads dead keys from its RDB file, since its primary may have rescued them
tags: [replica, resync, rdb]
replicas: 1
steps:
  - SET dies v PX 1000
  - SET rescued v PX 1000
  - disconnect: replica
  - stop: replica
  - PERSIST rescued
  - advance: 2s
  - start: replica
  - {cmd: DBSIZE, node: replica, expect: 2}
  - {cmd: GET rescued, node: replica, expect: null}
  - {follow: primary, node: replica, expect: partial}
  - {cmd: DBSIZE, node: replica, expect: 1}
  - {cmd: PTTL rescued, node: replica, expect: -1}
