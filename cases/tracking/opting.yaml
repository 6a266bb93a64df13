name: OPTIN and OPTOUT decide which expiries a client is told of
tags: [tracking]
protocol: 3
steps:
  - SET a v PX 100
  - SET b v PX 100
  - {cmd: CLIENT TRACKING ON OPTIN, client: cache}
  - {cmd: CLIENT CACHING YES, client: cache}
  - {cmd: GET a, client: cache}
  - {cmd: GET b, client: cache}
  - {cmd: CLIENT TRACKING ON OPTOUT, client: other}
  - {cmd: CLIENT CACHING NO, client: other}
  - {cmd: GET a, client: other}
  - {cmd: GET b, client: other}
  - advance: 1s
  - {cmd: PING, client: cache, pushes: [invalidate a]}
  - {cmd: PING, client: other, pushes: [invalidate b]}
