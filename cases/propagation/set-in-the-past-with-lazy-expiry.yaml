name: SET with a past deadline removes the key, whichever lazyfree setting words its deletion
tags: [set, lazyfree]
config: {lazyfree-lazy-expire: "yes", lazyfree-lazy-server-del: "no"}
steps:
  - {cmd: SET k v, propagates: [SET k v]}
  - SET k w PXAT 1
  - {cmd: EXISTS k, expect: 0}
