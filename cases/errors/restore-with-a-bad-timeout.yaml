name: RESTORE refuses a timeout that is no number or is negative, and stores nothing
tags: [restore]
steps:
  - SET a v
  - {cmd: DUMP a, save: v}
  - {cmd: [RESTORE, b, ten, {saved: v}], error: ERR value is not an integer}
  - {cmd: [RESTORE, b, -1, {saved: v}], error: ERR Invalid TTL value}
  - {cmd: EXISTS b, expect: 0}
