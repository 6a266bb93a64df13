name: In import mode a dead key is hidden and kept, and the source of the import still sees it
tags: [import-mode, fields]
requires: valkey >= 9.0
steps:
  - CONFIG SET import-mode yes
  - {cmd: CLIENT IMPORT-SOURCE ON, client: source}
  - SET k v PX 10
  - SET written v PX 10
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - {advance: 1s, events: []}
  - {cmd: GET k, expect: null, events: []}
  - {cmd: KEYS *, expect: [h]}
  - {cmd: HGET h f, expect: null}
  - {cmd: DBSIZE, expect: 3}
  - {cmd: GET k, client: source, expect: v}
  - {cmd: KEYS k, client: source, expect: [k]}
  - {cmd: SCAN 0 MATCH k, client: source, expect: [0, [k]]}
  - {cmd: HGET h f, client: source, expect: 1}
  - {cmd: APPEND written w, expect: 1, events: [expired written, append written]}
  - {cmd: PEXPIREAT written 1, client: source, expect: 1, events: [expire written]}
  - CONFIG SET import-mode no
  - advance: 1s
  - {cmd: DBSIZE, expect: 1}
  - {cmd: HLEN h, expect: 1}
