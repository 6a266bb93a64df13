name: A seeded `math.random`, which gives timeouts their jitter, is the same on every server
tags: [eval]
steps:
  - {cmd: [EVAL, "math.randomseed(5) return math.random(1000)", 0], expect: 525}
  - EVAL "return math.random(1000)" 0
