name: SPOP keeps the set's deadline, however many members it takes
description: A server may build a new set from what is left, when that is a small part.
tags: [spop]
steps:
  - SADD k a b c d e f g h i j k l m n o p q r s t
  - PEXPIRE k 60000
  - advance: 10ms
  - SPOP k
  - {cmd: PTTL k, expect: 59990}
  - SPOP k 2
  - {cmd: PTTL k, expect: 59990}
  - SPOP k 16
  - {cmd: SCARD k, expect: 1}
  - {cmd: PTTL k, expect: 59990}
