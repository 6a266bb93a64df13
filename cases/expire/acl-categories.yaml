name: EXPIRE is in the ACL categories keyspace, write and fast, and not in read or slow
tags: [expire, acl]
steps:
  - SET k v
  - ACL SETUSER tester on nopass ~*
  - {cmd: AUTH tester any, client: other}
  - ACL SETUSER tester -@all +@keyspace
  - {cmd: EXPIRE k 60, client: other, expect: 1}
  - ACL SETUSER tester -@all +@write
  - {cmd: EXPIRE k 60, client: other, expect: 1}
  - ACL SETUSER tester -@all +@fast
  - {cmd: EXPIRE k 60, client: other, expect: 1}
  - ACL SETUSER tester -@all +@read +@slow
  - {cmd: EXPIRE k 60, client: other, error: NOPERM}
  - {cmd: ACL DELUSER tester, expect: 1}
