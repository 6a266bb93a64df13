name: BCAST tells of every expiry under its prefixes, in any database
tags: [tracking]
protocol: 3
steps:
  - SET user:1 v PX 100
  - SET page:1 v PX 100
  - SELECT 1
  - SET job:1 v PX 100
  - {cmd: 'CLIENT TRACKING ON BCAST PREFIX user: PREFIX job:', client: cache}
  - advance: 1s
  - {cmd: PING, client: cache, pushes: [invalidate job:1, invalidate user:1]}
