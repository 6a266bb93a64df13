# For each behaviour, one or more scenarios whose transcript shows whether a server has it. The first
# that the target can run, and that shows a difference there, settles the behaviour.
name: tick-reclaims-at-deadline
steps: [SET a v PX 50, advance: 50ms, DBSIZE]
---
name: past-deadline-expires
steps: [SET a v, EXPIRE a 0]
---
name: past-deadline-expires
steps: [WATCH a, HSETEX a EXAT 1 FIELDS 1 f v, MULTI, EXEC]
---
name: set-skips-dead-key
steps: [SET a v PXAT 1, DBSIZE]
---
name: set-skips-dead-key
steps: [SET a v PXAT 1]
---
name: set-skips-dead-key
steps: [SET a v PXAT 1700000000000, EXISTS a]
---
name: expire-wraps-around
steps: [SET a v, EXPIRE a 18446744073709561, PTTL a]
---
name: replica-write-sees-dead-key
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - SET a v PX 10
  - advance: 40ms
  - {cmd: RPUSH a m, node: replica}
---
name: restore-reclaims-first
steps:
  - SET b v
  - {cmd: DUMP b, save: v}
  - SET a v PX 10
  - advance: 40ms
  - {cmd: [RESTORE, a, 0, {saved: v}, REPLACE]}
---
name: restore-accepts-overflow
steps: [SET b v, {cmd: DUMP b, save: v}, {cmd: [RESTORE, a, 9223372036854775807, {saved: v}]}]
---
name: restore-wraps-around
steps: [SET b v, {cmd: DUMP b, save: v}, {cmd: [RESTORE, a, 9223372036854775807, {saved: v}]}, EXISTS a, PTTL a]
---
name: writable-replica-leaks-moved-keys
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - SET a v PX 100
  - {cmd: RENAME a b, node: replica}
  - advance: 1s
  - {cmd: DBSIZE, node: replica}
---
name: negative-deadline-is-zero
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - SET a v
  - {cmd: PEXPIREAT a -5, node: replica}
  - {cmd: EXISTS a, node: replica}
---
name: reads-reclaim-fields
steps: [HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, advance: 40ms, HEXISTS a f, HLEN a]
---
name: writes-count-dead-fields
steps: [HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, advance: 40ms, HSET a f v]
---
name: field-ttl-rounds-up
steps: [HSET a f v, HPEXPIRE a 10300 FIELDS 1 f, HTTL a FIELDS 1 f]
---
name: field-deadlines-are-bounded
steps: [HPEXPIREAT a 9223372036854775807 FIELDS 1 f]
---
name: field-sweep-is-late
steps: [HSET a f v, HPEXPIRE a 1000 FIELDS 1 f, HPEXPIRE a 100 FIELDS 1 f, advance: 500ms, EXISTS a]
---
name: hexpire-revives-field
steps: [HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, advance: 40ms, HEXPIRE a 100 FIELDS 1 f]
---
name: keepttl-keeps-dead-deadline
steps: [HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, advance: 40ms, HSETEX a KEEPTTL FIELDS 1 f v, HEXISTS a f]
---
name: due-field-has-no-ttl
steps: [HSET a f v, HPEXPIRE a 20 FIELDS 1 f, advance: 20ms, HPTTL a FIELDS 1 f]
---
name: writes-expire-due-field
steps: [HSET a f v, HPEXPIRE a 20 FIELDS 1 f, advance: 20ms, HSET a f v]
---
name: last-field-expires-silently
steps: [HSET a f v, HPEXPIRE a 10 FIELDS 1 f, advance: 40ms, HGET a f]
---
name: hmget-deletes-silently
steps: [HSET a f v, HPEXPIRE a 10 FIELDS 1 f, advance: 40ms, HMGET a f]
---
name: float-increment-loses-timeout
replicas: 1
steps: [HSET a f 1, HPEXPIRE a 1000 FIELDS 1 f, HINCRBYFLOAT a f 1, {cmd: HPTTL a FIELDS 1 f, node: replica}]
---
name: late-hpersist-is-lost
replicas: 1
steps:
  - HSET a f v
  - HPEXPIRE a 1000 FIELDS 1 f
  - hold: replica
  - HPERSIST a FIELDS 1 f
  - advance: 2s
  - release: replica
  - {cmd: HEXISTS a f, node: replica}
---
name: late-hpersist-is-lost
persistence: aof
steps:
  - HSET a f v
  - HPEXPIRE a 1000 FIELDS 1 f
  - HPERSIST a FIELDS 1 f
  - crash: primary
  - advance: 2s
  - start: primary
  - HEXISTS a f
---
name: fields-die-during-replay
persistence: aof
steps:
  - HSET a f 1
  - HPEXPIRE a 1000 FIELDS 1 f
  - HINCRBY a f 1
  - HEXPIRE a 10 FIELDS 1 f
  - crash: primary
  - advance: 2s
  - start: primary
  - HINCRBY a f 1
---
name: rdb-load-drops-dead-fields
steps: [HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, stop: primary, advance: 40ms, start: primary, HLEN a]
---
name: same-field-deadline-is-kept
steps:
  - HSET a f xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - HPEXPIRE a 20 FIELDS 1 f
  - advance: 20ms
  - HPEXPIREAT a 1700000000020 FIELDS 1 f
---
name: hdel-keeps-sweep-time
steps:
  - HSET a f v g v
  - HPEXPIRE a 2000 FIELDS 1 f
  - HDEL a f
  - HPEXPIRE a 100 FIELDS 1 g
  - advance: 500ms
  - EXISTS a
---
name: copy-leaves-dead-fields
steps: [HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, advance: 40ms, COPY a b, HLEN b]
---
name: hdel-takes-dead-field-on-replica
replicas: 1
steps: [HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, advance: 40ms, HDEL a f g, {cmd: EXISTS a, node: replica}]
---
name: dead-field-revives-on-replica
replicas: 1
steps:
  - HSET a f v g v
  - HPEXPIRE a 10 FIELDS 1 f
  - advance: 40ms
  - HEXPIRE a 100 FIELDS 2 f g
  - {cmd: HEXISTS a f, node: replica}
---
name: hexpire-raises-both-events
steps:
  - HSET a f v g xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - HPEXPIRE a 20 FIELDS 1 g
  - advance: 20ms
  - HPEXPIRE a 0 FIELDS 2 f g
---
name: hgetex-looks-up-as-read
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - HSET a f v
  - PEXPIRE a 10
  - advance: 40ms
  - {cmd: HGETEX a FIELDS 1 f, node: replica}
---
name: expire-options
steps: [EXPIRE a 100 XX]
---
name: set-checks-before-get
steps: [SET a v NX GET]
---
name: set-if-equal
steps: [SET a v IFEQ v]
---
name: set-if-digest
steps: [SET a v IFNE v]
---
name: decrement-wraps
steps: [DECRBY a -9223372036854775808]
---
name: field-options-in-any-order
steps: [HEXPIRE a 100 FIELDS 1 f NX]
---
name: fields-come-last
steps: [SET a v, HTTL a FIELDS 2 f]
---
name: hsetex-key-conditions
steps: [HSETEX a NX FIELDS 1 f v]
---
name: msetex-expires-first
steps: [MSETEX 1 a v EX 100]
---
name: aggregate-count
steps: [ZUNIONSTORE a 1 b AGGREGATE COUNT]
---
name: scan-checks-type-first
steps: [SCAN 0 TYPE nothing]
---
name: lax-cursors
steps: ['SCAN ""']
---
name: counted-pop-answers-nil
steps: [LPOP a 1]
---
name: idle-setbit-is-a-write
steps: [SET a v, WATCH a, SETBIT a 0 0, MULTI, EXEC]
---
name: scores-keep-minus-zero
steps: [ZADD a -0 m, ZSCORE a m]
---
name: decimal-scores-only
steps: [ZADD a 0x10 m]
---
name: infinite-increment-creates-hash
steps: [HINCRBYFLOAT a f inf, EXISTS a]
---
name: rank-with-score
steps: [ZRANK a m WITHSCORE]
---
name: plain-score-bounds
steps: [ZCOUNT a 0x0 1]
---
name: sort-refuses-empty-string
steps: ['RPUSH a ""', SORT a]
---
name: getex-checks-time-first
steps: [GETEX a EX 0]
---
name: lrem-refuses-least-count
steps: [LREM a -9223372036854775808 m]
---
name: lset-index-wraps
steps: [RPUSH a m, LSET a 4294967296 m]
---
name: negative-offset-counts-from-end
steps:
  - ZADD a 1 xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - ZRANGEBYSCORE a 0 5 LIMIT -1 1
---
name: last-field-list-wins
steps: [HSETEX a FIELDS 1 f v FIELDS 1 g v]
---
name: zadd-grows-beforehand
steps:
  - ZADD a 1 m
  - ZADD a XX 1 xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
  - ZADD a -0 b
  - ZSCORE a b
---
name: watched-dead-key-aborts
steps: [SET a v PX 10, advance: 40ms, WATCH a, MULTI, EXEC]
---
name: save-is-queued
steps: [MULTI, SAVE, DISCARD]
---
name: nesting-spoils-transaction
steps: [MULTI, MULTI, EXEC]
---
name: idle-ltrim-spares-watchers
steps: [RPUSH a m, WATCH a, LTRIM a 0 0, MULTI, EXEC]
---
name: relative-timeouts-propagate
steps: [SET a v EX 100]
---
name: relative-timeouts-propagate
replicas: 1
steps: [hold: replica, SET a v EX 100, advance: 1s, release: replica, {cmd: PTTL a, node: replica}]
---
name: only-exec-is-wrapped
steps: [MULTI, SET a v, EXEC]
---
name: scan-is-wrapped
steps: [SET a v PX 10, SET b v PX 10, advance: 40ms, SCAN 0]
---
name: restarted-primary-resumes
replicas: 1
steps: [disconnect: replica, stop: primary, start: primary, {follow: primary, node: replica}]
---
name: empty-aof-fails-to-load
persistence: aof
steps: [CONFIG SET aof-use-rdb-preamble no, BGREWRITEAOF, DEBUG LOADAOF]
---
name: set-deletes-as-server
config: {lazyfree-lazy-expire: yes, lazyfree-lazy-server-del: no}
steps: [SET a v, SET a v PXAT 1]
---
name: lazy-free-by-default
steps: [SET a v PX 10, advance: 40ms, EXISTS a]
---
name: lazy-free-by-default
steps: [CONFIG GET lazyfree-lazy-expire]
---
name: expired-fields-propagate-together
steps: [HSET a f v g v h v, HPEXPIRE a 10 FIELDS 2 f g, advance: 100ms]
---
name: float-increment-propagates-keepttl
steps: [HINCRBYFLOAT a f 1]
---
name: hexpire-propagates-changes
steps: [HSET a f v, HPEXPIRE a 1000 FIELDS 2 f g]
---
name: hgetex-propagates-changes
steps: [HSET a f v, HPEXPIRE a 1000 FIELDS 1 f, HGETEX a PERSIST FIELDS 2 f g]
---
name: hgetdel-propagates-hdel
steps: [HSET a f v, HGETDEL a FIELDS 1 f]
---
name: hsetex-drops-conditions
steps: [HSETEX a FNX FIELDS 1 f v]
---
name: empty-flushdb-is-not-propagated
steps: [FLUSHDB]
---
name: expire-propagates-options
steps: [SET a v, EXPIRE a 100 NX]
---
name: set-pxat-propagates-verbatim
steps: [SET a v NX PXAT 1700000100000]
---
name: field-updates-propagate-outcome
steps: [HSET a f 1, HPEXPIRE a 1000 FIELDS 1 f, HINCRBY a f 1]
---
name: repeated-timeout-is-lost
steps: [MSETEX 1 a v EX 100 EX 100]
---
name: repeated-timeout-is-lost
steps: [HSETEX a EX 100 EX 100 FIELDS 1 f v]
---
name: msetex-reclaims-own-write
steps: [MSETEX 2 a v a v PXAT 1]
---
name: msetex-propagates-exat
steps: [MSETEX 1 a v EXAT 1700000100]
---
name: backquoted-unknown-command
steps: [{cmd: NOSUCHCOMMAND a, error: ERR}]
---
name: scripts-take-flags
steps: [{cmd: [EVAL, "#!lua\nreturn 1", 0]}]
---
name: script-flags-are-checked-late
replicas: 1
steps: [{cmd: [EVAL, "#!lua\nreturn 1", 0], node: replica}]
---
name: scripts-reseed-random
steps: [EVAL "return math.random(1000)" 0, EVAL "return math.random(1000)" 0]
---
name: script-cache-is-replicated
steps: [SCRIPT LOAD "return 1"]
---
name: scripts-see-server
steps: [EVAL "return server.call('PING')" 0]
---
name: replica-script-sees-dead-key
replicas: 1
steps:
  - SET a v PX 10
  - advance: 40ms
  - {cmd: [EVAL, "return redis.call('GET', KEYS[1])", 1, a], node: replica}
---
name: script-sends-exponents
steps: [{cmd: [EVAL, "return redis.call('ECHO', 100000000)", 0]}]
---
name: script-errors-are-strings
steps: ['EVAL "return redis.error_reply(''oops'')" 0']
---
name: script-errors-omit-redis
steps: [EVALSHA a 0]
---
name: script-errors-omit-name
steps: [EVAL "error('oops')" 0]
---
name: seventeen-digit-scores
steps: [ZADD a 0.1 m, ZSCORE a m]
---
name: bare-command-names
steps: [SET a v PX 0]
---
name: terse-unknown-argument
steps: [HSETEX a PERSIST FIELDS 1 f v]
---
name: unknown-command-omits-empty-list
steps: [{cmd: NOSUCHCOMMAND, error: ERR}]
---
name: refusal-names-command
steps: [MULTI, SAVE, DISCARD]
---
name: msetex-names-its-errors
steps: [MSETEX 0 a 1]
---
name: random-field-may-be-dead
replicas: 1
steps: [HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, advance: 40ms, {cmd: HRANDFIELD a 5, node: replica}]
---
name: waking-serves-one-key
steps: [{cmd: BLPOP a b 0, client: other}, SET a v, RPUSH b x]
---
name: scripts-refuse-blocking-pops
steps: ['EVAL "return type(redis.pcall(''BLPOP'', KEYS[1], ''x'').err:find(''float''))" 1 a']
---
name: block-timeout-overflows
steps: [BLPOP a 1e30]
---
name: block-timeout-rounds-down
steps: [BLPOP a 0.0001, advance: 10ms]
---
name: overwrite-wakes-nobody
steps: [{cmd: BZPOPMIN a 0, client: other}, SET a v, ZADD b 1 m, ZUNIONSTORE a 1 b]
---
name: bzmpop-waits-for-every-word
steps: [{cmd: BZMPOP 0 1 a MIN, client: other}, ZADD 1 1 m]
---
name: scripts-refuse-block-option
steps: ['EVAL "return type(redis.pcall(''XREAD'', ''BLOCK'', 0, ''STREAMS'', KEYS[1], 0))" 1 a']
---
name: consumer-outwaits-its-stream
steps: [XGROUP CREATE a g $ MKSTREAM, {cmd: XREADGROUP GROUP g c BLOCK 0 STREAMS a >, client: other}, DEL a]
---
name: other-type-reorders-queue
steps: [{cmd: BLPOP a 0, client: x}, {cmd: BZPOPMIN a 0, client: y}, {cmd: BLPOP a 0, client: z}, ZADD a 1 m, RPUSH a 1 2]
---
name: retry-restarts-timeout
steps: [{cmd: XREAD BLOCK 100 STREAMS a 5, client: other}, advance: 60ms, XADD a 1 f v, advance: 60ms, XADD a 6 f v]
---
name: hscan-novalues
steps: [HSET a f v, HSCAN a 0 COUNT 100 NOVALUES]
---
name: zscan-noscores
steps: [ZADD a 1 m, ZSCAN a 0 COUNT 100 NOSCORES]
---
name: large-zscan-prints-seventeen-digits
steps: [ZADD a 0.1 a-member-that-is-longer-than-the-sixty-four-bytes-which-fit-in-a-listpack, ZSCAN a 0 COUNT 100]
---
name: zpop-checks-count-first
steps: [SET a v, ZPOPMIN a 0]
---
name: bit-ranges-take-units
steps: [SET a v, BITCOUNT a 0 3 BIT]
---
name: bit-ranges-look-up-first
steps: [BITCOUNT a x y]
---
name: bitcount-end-is-optional
steps: [SET a v, BITCOUNT a 0]
---
name: pop-propagates-each-member
steps: [SADD a m n o, SPOP a 2]
---
name: pop-of-all-propagates-del
steps: [CONFIG SET lazyfree-lazy-server-del yes, SADD a m, SPOP a 2]
---
name: info-says-fields
steps: [HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, advance: 1s, INFO stats]
---
name: info-says-fields
steps: [HSET a f v, HPEXPIRE a 100000 FIELDS 1 f, INFO keyspace]
---
name: info-takes-sections
steps: [INFO stats keyspace]
---
name: active-expiry-is-counted
steps: [SET a v PX 10, advance: 1s, INFO stats]
---
name: new-key-event
steps: [CONFIG SET notify-keyspace-events En]
---
name: hexpired-is-an-expiry-event
steps: [CONFIG SET notify-keyspace-events Ex, HSET a f v g v, HPEXPIRE a 10 FIELDS 1 f, advance: 1s]
---
name: early-idle-time-is-half-a-turn
steps: [SET a v, {cmd: DUMP a, save: a}, {cmd: [RESTORE, b, 0, {saved: a}, IDLETIME, 9000000]}, OBJECT IDLETIME b]
---
name: idle-time-wraps-short
steps: [SET a v, jump: -10s, OBJECT IDLETIME a]
---
name: full-server-queues-nothing
steps: [SET a v, CONFIG SET maxmemory 1, MULTI, GET a, DISCARD]
---
name: full-server-refuses-hexpire
steps: [HSET a f v, CONFIG SET maxmemory 1, HEXPIRE a 100 FIELDS 1 f]
---
name: flush-invalidates-first
protocol: 3
steps: [CLIENT TRACKING ON, FLUSHALL SYNC, PING]
---
name: noloop-hides-own-expiry
protocol: 3
steps: [CLIENT TRACKING ON NOLOOP, SET a v PX 10, GET a, advance: 40ms, GET a, PING]
---
name: sources-raise-no-miss
steps: [CONFIG SET notify-keyspace-events Em, COPY a b]
---
name: skipped-write-is-counted
steps: [SET a v PXAT 1, INFO stats]
---
name: streams-count-entries
steps: [XADD a 1-* f v]
---
name: claims-keep-deleted-entries
steps:
  - XADD a 1-1 f v
  - XGROUP CREATE a g 0
  - XCLAIM a g c 0 1-1 FORCE
  - XDEL a 1-1
  - XCLAIM a g c 0 1-1 JUSTID
---
name: dropped-claims-are-free
steps:
  - XADD a 1-1 f v
  - XADD a 2-1 f v
  - XGROUP CREATE a g 0
  - XCLAIM a g c 0 1-1 2-1 FORCE
  - XDEL a 1-1
  - XAUTOCLAIM a g c 0 0 COUNT 1
---
name: consumers-appear-silently
steps: [XGROUP CREATE a g 0 MKSTREAM, XGROUP DELCONSUMER a g c]
---
name: idle-consumers-are-seen
steps: [XGROUP CREATE a g 0 MKSTREAM, XCLAIM a g c 0 1-1, XGROUP CREATECONSUMER a g c]
---
name: xsetid-respects-deletions
steps: [XADD a 2-1 f v, XDEL a 2-1, XSETID a 1-1]
---
name: xread-takes-plus
steps: [XADD a 1-1 f v, XREAD STREAMS a +]
---
name: read-counts-distrust-deletions
steps:
  - XADD a 1-1 f v
  - XADD a 2-1 f v
  - XADD a 3-1 f v
  - XGROUP CREATE a g 1-1 ENTRIESREAD 1
  - XDEL a 2-1
  - XREADGROUP GROUP g c NOACK STREAMS a >
  - XINFO GROUPS a
---
name: read-counts-see-trims
steps:
  - XADD a 1-1 f v
  - XADD a 2-1 f v
  - XADD a 3-1 f v
  - XGROUP CREATE a g 1-1 ENTRIESREAD 1
  - XTRIM a MAXLEN 1
  - XREADGROUP GROUP g c NOACK STREAMS a >
  - XINFO GROUPS a
---
name: lag-uses-length
steps:
  - XADD a 1-1 f v
  - XADD a 2-1 f v
  - XADD a 3-1 f v
  - XGROUP CREATE a g 1-1 ENTRIESREAD 1
  - XTRIM a MAXLEN 1
  - XINFO GROUPS a
---
name: entries-read-is-capped
steps: [XGROUP CREATE a g 0 MKSTREAM ENTRIESREAD 5, XINFO GROUPS a]
---
name: deliveries-propagate-position
steps: [XADD a 1-1 f v, XGROUP CREATE a g 0, XREADGROUP GROUP g c STREAMS a >]
---
name: deliveries-propagate-old-id
steps: [XADD a 1-1 f v, XGROUP CREATE a g 0, XREADGROUP GROUP g c STREAMS a >]
---
name: history-read-propagates-exec
steps: [XGROUP CREATE a g 0 MKSTREAM, XGROUP CREATECONSUMER a g c, MULTI, XREADGROUP GROUP g c STREAMS a 0, EXEC]
---
name: new-consumers-propagate-last
steps: [XGROUP CREATE a g 0 MKSTREAM, XREADGROUP GROUP g c STREAMS a 0]
---
name: unbalanced-error-names-command
steps: [XREAD STREAMS a b 0]
---
name: unbalanced-error-offers-plus
steps: [XREAD STREAMS a b 0]
---
name: bitop-compares-sources
steps: [BITOP ONE a b]
---
name: terse-rank-error
steps: [LPOS a m RANK 0]
---
name: primary-forgets-own-keys
replicas: 1
steps:
  - {cmd: CONFIG SET replica-read-only no, node: replica}
  - {cmd: SET a v EX 100, node: replica}
  - promote: replica
  - advance: 1s
  - {cmd: INFO stats, node: replica}
---
name: zadd-counts-pairs
config: {zset-max-ziplist-entries: 1}
steps: [ZADD a 1 m 0.1 m, ZSCAN a 0 COUNT 100]
---
name: skipped-restore-is-counted
steps: [SET b v, {cmd: DUMP b, save: v}, {cmd: [RESTORE, a, 1, {saved: v}, ABSTTL]}, INFO stats]
---
name: failed-bitfield-grows-alone
steps: [BITFIELD a OVERFLOW FAIL INCRBY u8 0 -3]
