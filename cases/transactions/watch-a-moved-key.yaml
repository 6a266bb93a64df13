name: MOVE of a volatile key aborts its watchers in both databases
tags: [watch, move]
steps:
  - SET a v EX 100
  - {cmd: WATCH a, client: source}
  - {cmd: SELECT 1, client: target}
  - {cmd: WATCH a, client: target}
  - MOVE a 1
  - {cmd: MULTI, client: source}
  - {cmd: EXEC, client: source, expect: null}
  - {cmd: MULTI, client: target}
  - {cmd: EXEC, client: target, expect: null}
