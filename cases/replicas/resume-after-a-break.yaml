name: A replica that resumes is sent the expiries and the rescues that it missed
tags: [replica, resync]
replicas: 1
steps:
  - SET dies v PX 1000
  - SET rescued v PX 1000
  - disconnect: replica
  - PEXPIRE rescued 60000
  - advance: 2s
  - {cmd: DBSIZE, node: replica, expect: 2}
  - {cmd: GET rescued, node: replica, expect: null}
  - {follow: primary, node: replica, expect: partial}
  - {cmd: DBSIZE, node: replica, expect: 1}
  - {cmd: GET rescued, node: replica, expect: v}
