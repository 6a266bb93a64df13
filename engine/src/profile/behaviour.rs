//! The one table of what differs between releases.

use std::fmt;

use super::releases::{Releases, VALKEY, before, redis, since, valkey};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Severity {
    Choice,
    Defect,
    Fatal,
}

macro_rules! behaviours {
    ($($kind:ident $variant:ident $name:literal in $releases:expr, $summary:literal;)*) => {
        /// Something that some releases do and others do not: a choice, or a defect. A defect is
        /// phrased so that having it is the fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Behaviour {
            $(#[doc = $summary] $variant,)*
        }

        impl Behaviour {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub fn summary(self) -> &'static str {
                [$($summary),*][self as usize]
            }

            pub fn is_defect(self) -> bool {
                self.kind() != Severity::Choice
            }

            /// Whether it is a defect that crashes the server or garbles what it sends. The engine does
            /// not imitate that: it calls such a step unmodelled, and names the defect.
            pub fn is_fatal(self) -> bool {
                self.kind() == Severity::Fatal
            }

            fn kind(self) -> Severity {
                [$(Severity::$kind),*][self as usize]
            }

            #[inline]
            pub(super) fn releases(self) -> Releases {
                const RELEASES: &[Releases] = &[$($releases),*];
                RELEASES[self as usize]
            }
        }
    };
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

behaviours! {
    // When keys die.
    Choice WholeSeconds "whole-seconds" in before(2, 6, 0),
        "Deadlines are whole seconds, so a key lives up to a second longer than asked";
    Choice WriteDeletesVolatileKey "write-deletes-volatile-key" in before(2, 1, 3),
        "Changing a volatile key deletes it first, and `EXPIRE` cannot replace a timeout";
    Choice TickReclaimsAtDeadline "tick-reclaims-at-deadline" in redis(8, 6, 0),
        "A background tick at exactly a key's deadline reclaims it, though a read then finds it alive";
    Choice PastDeadlineExpires "past-deadline-expires" in VALKEY,
        "A key given a deadline in the past raises `expired`, not `del`";
    Choice SetSkipsDeadKey "set-skips-dead-key" in since(8, 8, 0),
        "`SET` with a deadline in the past stores nothing, where others store a dead key";
    Defect ExpireWrapsAround "expire-wraps-around" in before(7, 0, 0),
        "An `EXPIRE` that overflows can wrap around to a short timeout";
    Choice ReplicaWriteSeesDeadKey "replica-write-sees-dead-key" in before(7, 0, 0),
        "A write on a writable replica works on a dead key as if it were alive";
    Choice RestoreReclaimsFirst "restore-reclaims-first" in redis(8, 6, 0),
        "`RESTORE REPLACE` reclaims a dead key first, where others overwrite it without a word";
    Defect RestoreAcceptsOverflow "restore-accepts-overflow" in since(2, 6, 0),
        "A `RESTORE` whose timeout overflows answers `OK` and loses the value, where `SET` refuses such a timeout";
    Defect TtlRoundingOverflows "ttl-rounding-overflows" in since(2, 6, 0),
        "Rounding to seconds overflows in the last half second before 2^63 ms, so some builds answer `EXPIRETIME` with a negative time";
    Defect RestoreWrapsAround "restore-wraps-around" in redis(7, 2, 0).but(redis(8, 6, 0)),
        "A `RESTORE` whose timeout overflows stores a key that no read finds dead, and the next sweep reclaims";
    Defect WritableReplicaLeaksMovedKeys "writable-replica-leaks-moved-keys" in redis(8, 6, 0),
        "A writable replica never reclaims a volatile key that its own client renamed, moved, copied or restored";
    Choice PrimaryForgetsOwnKeys "primary-forgets-own-keys" in valkey(9, 1, 0),
        "A promoted replica's next tick empties `slave_expires_tracked_keys`";
    Choice NegativeDeadlineIsZero "negative-deadline-is-zero" in VALKEY,
        "On a writable replica, `EXPIRE` to before 1970 kills the key; elsewhere reads find it alive until a sweep";

    // Hash fields.
    Choice ReadsReclaimFields "reads-reclaim-fields" in redis(7, 4, 0),
        "Reading a dead field by name reclaims it, where others only hide it";
    Choice WritesCountDeadFields "writes-count-dead-fields" in redis(7, 4, 0),
        "`HSET` and `HDEL` count a dead field as present";
    Choice FieldTtlRoundsUp "field-ttl-rounds-up" in redis(7, 4, 0),
        "`HTTL` and `HEXPIRETIME` round up, not to the nearest second";
    Choice FieldDeadlinesAreBounded "field-deadlines-are-bounded" in redis(7, 4, 0),
        "A field's deadline must be under 2^46 ms, and a negative one has an error of its own";
    Choice FieldSweepIsLate "field-sweep-is-late" in redis(7, 4, 0),
        "Lowering a hash's earliest deadline by under 4 s leaves its sweep at the old time";
    Choice KeyAndFieldSweepsRace "key-and-field-sweeps-race" in VALKEY,
        "If a hash and its field are both due, chance decides which the sweep takes first";
    Choice FieldBucketsAreSwept "field-buckets-are-swept" in VALKEY,
        "In a hash that has had over 127 volatile fields, a sweep may leave a dead one for up to 8.2 s";
    Defect HexpireRevivesField "hexpire-revives-field" in redis(7, 4, 0),
        "`HEXPIRE` on a dead field brings its value back";
    Defect KeepttlKeepsDeadDeadline "keepttl-keeps-dead-deadline" in redis(8, 0, 0),
        "`HSETEX KEEPTTL` on a dead field answers 1 and stores a value that is already dead";
    Defect DueFieldHasNoTtl "due-field-has-no-ttl" in redis(7, 4, 0),
        "At exactly its deadline `HTTL` calls a field of a small hash missing, though `HGET` reads it";
    Defect WritesExpireDueField "writes-expire-due-field" in VALKEY,
        "At exactly its deadline a write treats a field as expired, though a read finds it alive";
    Defect LastFieldExpiresSilently "last-field-expires-silently" in redis(8, 8, 0),
        "A read that reclaims a hash's last field raises no `hexpired`";
    Defect HmgetDeletesSilently "hmget-deletes-silently" in redis(7, 4, 0).but(redis(8, 8, 0)),
        "An `HMGET` that reclaims a hash's only field raises no event at all";
    Defect FloatIncrementLosesTimeout "float-increment-loses-timeout" in redis(7, 4, 0).but(redis(7, 4, 7)),
        "`HINCRBYFLOAT` clears the field's timeout on replicas and in the AOF";
    Defect LateHpersistIsLost "late-hpersist-is-lost" in redis(7, 4, 0),
        "An `HPERSIST` that reaches a replica, or is replayed, after the field's old deadline does nothing";
    Defect FieldsDieDuringReplay "fields-die-during-replay" in redis(7, 4, 0),
        "While an AOF is replayed, a field past its deadline counts as missing";
    Choice RdbLoadDropsDeadFields "rdb-load-drops-dead-fields" in valkey(9, 1, 0),
        "A primary leaves dead fields out when it loads an RDB file";
    Choice SameFieldDeadlineIsKept "same-field-deadline-is-kept" in redis(8, 6, 0),
        "In a large hash, giving a field the deadline that it has never deletes it";
    Choice HdelKeepsSweepTime "hdel-keeps-sweep-time" in redis(7, 4, 0).but(redis(7, 4, 7)),
        "After `HDEL` of a hash's last volatile field, its sweep stays booked for that field's deadline";
    Defect CopyLeavesDeadFields "copy-leaves-dead-fields" in VALKEY,
        "`COPY` leaves dead fields out on the primary alone, so it can make an empty hash, and replicas keep those fields";
    Defect HdelTakesDeadFieldOnReplica "hdel-takes-dead-field-on-replica" in VALKEY,
        "`HDEL` of a live and a dead field propagates both, so a replica can lose a key, and its timeout, that the primary keeps";
    Defect DeadFieldRevivesOnReplica "dead-field-revives-on-replica" in VALKEY,
        "`HEXPIRE` or `HPERSIST` on a live and a dead field propagates both, so replicas and the AOF bring the dead one back";
    Choice HexpireRaisesBothEvents "hexpire-raises-both-events" in redis(8, 8, 0),
        "An `HEXPIRE` that deletes some fields and keeps others raises `hexpire` as well as `hdel`";
    Defect RandomFieldMayBeDead "random-field-may-be-dead" in redis(7, 4, 0),
        "On a replica or during a pause, `HRANDFIELD` can answer with a dead field";
    Defect RandomFieldGivesUp "random-field-gives-up" in VALKEY,
        "If most of a hash's fields are dead, `HRANDFIELD` can answer with too few of the live ones, or none";
    Choice HgetexLooksUpAsRead "hgetex-looks-up-as-read" in VALKEY,
        "`HGETEX` raises `keymiss`, and on a writable replica hides a dead key, where others reclaim it";

    // The sampled cycle. These change how many dead keys linger, and no single outcome.
    Choice CyclePicksAtRandom "cycle-picks-at-random" in before(6, 0, 0),
        "The background cycle tests random keys until a quarter or fewer are dead, as the manual says";
    Choice CycleWalksInOrder "cycle-walks-in-order" in redis(6, 0, 0).but(redis(7, 2, 0)),
        "The background cycle visits hash buckets in numeric order, not in `SCAN`'s";
    Choice CycleRestsAfterLap "cycle-rests-after-lap" in since(7, 4, 0),
        "A background tick ends when its cursor has passed the last hash bucket";
    Choice TableShrinksSooner "table-shrinks-sooner" in since(7, 4, 0),
        "The table of volatile keys shrinks when about an eighth full, not a tenth";
    Choice WideBuckets "wide-buckets" in VALKEY,
        "A hash bucket holds seven keys, so the background cycle's samples are larger";

    // Commands and options.
    Choice ExpireOptions "expire-options" in since(7, 0, 0),
        "`EXPIRE` and its kin take `NX`, `XX`, `GT` and `LT`";
    Choice SetChecksBeforeGet "set-checks-before-get" in before(7, 0, 0),
        "`SET` refuses `NX` with `GET`, and tests `XX` before it reads";
    Choice SetIfEqual "set-if-equal" in since(8, 4, 0),
        "`SET` takes `IFEQ`";
    Choice SetIfDigest "set-if-digest" in redis(8, 4, 0),
        "`SET` takes `IFNE`, `IFDEQ` and `IFDNE`";
    Choice MissingKeyTtlIsMinusOne "missing-key-ttl-is-minus-one" in before(2, 8, 0),
        "`TTL` of a missing key is -1, not -2";
    Choice NoEvents "no-events" in before(2, 8, 0),
        "There are no keyspace events";
    Choice DecrementWraps "decrement-wraps" in before(7, 0, 0),
        "`DECRBY` of the least integer adds it";
    Choice FieldOptionsInAnyOrder "field-options-in-any-order" in redis(8, 4, 0),
        "`HEXPIRE` takes its condition before or after `FIELDS`";
    Choice FieldsComeLast "fields-come-last" in VALKEY,
        "Commands with `FIELDS` check their arguments before the key, in words of their own";
    Choice HsetexKeyConditions "hsetex-key-conditions" in valkey(9, 1, 0),
        "`HSETEX` takes `NX` and `XX`";
    Choice MsetexExpiresFirst "msetex-expires-first" in redis(8, 4, 0),
        "`MSETEX` raises `expire` before `set`";
    Choice AggregateCount "aggregate-count" in redis(8, 8, 0),
        "`ZUNIONSTORE` and `ZINTERSTORE` take `AGGREGATE COUNT`";
    Choice BitopComparesSources "bitop-compares-sources" in redis(8, 2, 0),
        "`BITOP` takes `DIFF`, `DIFF1`, `ANDOR` and `ONE`";
    Choice ScanChecksTypeFirst "scan-checks-type-first" in VALKEY,
        "`SCAN` refuses an unknown `TYPE`, and leaves dead keys of other types alone";
    Choice LaxCursors "lax-cursors" in before(7, 4, 0),
        "`SCAN` takes an empty or negative cursor";
    Choice HscanNovalues "hscan-novalues" in since(7, 4, 0),
        "`HSCAN` takes `NOVALUES`";
    Choice ZscanNoscores "zscan-noscores" in VALKEY,
        "`ZSCAN` takes `NOSCORES`";
    Choice ZpopChecksCountFirst "zpop-checks-count-first" in before(7, 0, 0),
        "`ZPOPMIN` and `ZPOPMAX` answer a count of 0 or less without looking the key up";
    Choice BitRangesTakeUnits "bit-ranges-take-units" in since(7, 0, 0),
        "`BITCOUNT` and `BITPOS` take `BYTE` and `BIT`";
    Choice BitRangesLookUpFirst "bit-ranges-look-up-first" in before(7, 4, 0),
        "`BITCOUNT` and `BITPOS` look the key up before they check their range";
    Choice BitcountEndIsOptional "bitcount-end-is-optional" in VALKEY,
        "`BITCOUNT` takes a start without an end";
    Choice CountedPopAnswersNil "counted-pop-answers-nil" in before(7, 0, 0),
        "`LPOP` with a count answers nil for a missing key, and a nil array for 0";
    Defect FailedBitfieldGrowsAlone "failed-bitfield-grows-alone" in since(7, 0, 0),
        "A `BITFIELD` whose writes all fail makes or lengthens its key on the primary alone";
    Choice IdleSetbitIsAWrite "idle-setbit-is-a-write" in before(7, 0, 0),
        "A `SETBIT` or `BITFIELD` that changes nothing still counts as a write";
    Choice ScoresKeepMinusZero "scores-keep-minus-zero" in before(7, 0, 0),
        "A score of -0 keeps its sign";
    Choice DecimalScoresOnly "decimal-scores-only" in valkey(9, 1, 0),
        "A score cannot be hexadecimal";
    Defect InfiniteIncrementCreatesHash "infinite-increment-creates-hash" in before(7, 0, 11),
        "`HINCRBYFLOAT` by infinity fails, and leaves an empty hash behind";
    Choice RankWithScore "rank-with-score" in since(7, 2, 0),
        "`ZRANK` takes `WITHSCORE`";
    Choice PlainScoreBounds "plain-score-bounds" in redis(8, 6, 0).but(redis(8, 8, 0)).and(valkey(9, 1, 0)),
        "A bound of a range of scores cannot be hexadecimal, or start with a blank";
    Choice SortRefusesEmptyString "sort-refuses-empty-string" in redis(8, 8, 0).and(valkey(9, 1, 0)),
        "A numeric `SORT` refuses the empty string, where others take it for 0";
    Choice GetexChecksTimeFirst "getex-checks-time-first" in valkey(9, 1, 0),
        "`GETEX` checks its timeout before it looks the key up";
    Defect SortSeesStaleRangeError "sort-sees-stale-range-error" in before(8, 8, 0),
        "After any client has sent a number that is out of range, a numeric `SORT` can fail";
    Choice LremRefusesLeastCount "lrem-refuses-least-count" in since(7, 4, 0),
        "`LREM` refuses the least integer as its count";
    Defect LsetIndexWraps "lset-index-wraps" in since(7, 2, 0),
        "`LSET` uses only the low 32 bits of its index, and so can overwrite an element for one that is out of range";
    Defect NegativeOffsetCountsFromEnd "negative-offset-counts-from-end" in redis(7, 4, 0).but(redis(7, 4, 7)).and(VALKEY),
        "A negative `LIMIT` offset selects nothing in a small sorted set, but counts from the end in a large one";
    Choice LastFieldListWins "last-field-list-wins" in redis(8, 4, 0).but(redis(8, 6, 2)),
        "`HSETEX` and `HGETEX` use the last of two `FIELDS` lists, and `HEXPIRE` can do without one";
    Choice ZaddCountsPairs "zadd-counts-pairs" in since(7, 2, 0),
        "`ZADD` makes a sorted set large if it has more pairs than a listpack takes, even for the same member";
    Choice ZaddGrowsBeforehand "zadd-grows-beforehand" in VALKEY,
        "`ZADD` makes a sorted set large as soon as it names a long member, even one that it does not add";

    // Streams.
    Choice StreamsCountEntries "streams-count-entries" in since(7, 0, 0),
        "Streams and groups count their entries, for `ENTRIESADDED`, `ENTRIESREAD` and `lag`, and `XADD` takes `MS-*`";
    Choice ClaimsKeepDeletedEntries "claims-keep-deleted-entries" in before(7, 0, 0),
        "A pending entry that has left the stream can be claimed, where others drop it";
    Choice DroppedClaimsAreFree "dropped-claims-are-free" in redis(7, 0, 0).but(redis(7, 0, 4)),
        "The pending entries that `XAUTOCLAIM` drops do not count against its `COUNT`";
    Choice ConsumersAppearSilently "consumers-appear-silently" in before(7, 0, 0),
        "A read or a claim that creates a consumer raises no event, and deleting a missing consumer raises one";
    Choice IdleConsumersAreSeen "idle-consumers-are-seen" in since(7, 2, 0),
        "A read or a claim that gets nothing still creates its consumer and resets `idle`, and `XINFO` adds `inactive`";
    Choice XsetidRespectsDeletions "xsetid-respects-deletions" in since(7, 2, 0),
        "`XSETID` refuses an id below that of a deleted entry";
    Choice XreadTakesPlus "xread-takes-plus" in since(7, 4, 0),
        "`XREAD` takes `+` for the last entry";
    Choice ReadCountsDistrustDeletions "read-counts-distrust-deletions" in since(7, 2, 7).but(redis(7, 4, 0).but(redis(7, 4, 7))),
        "A group's `entries-read` and `lag` are worked out afresh if `XDEL` took an entry that it had not read";
    Choice ReadCountsSeeTrims "read-counts-see-trims" in since(7, 2, 11).but(redis(7, 4, 0).but(redis(7, 4, 7))),
        "A group's `entries-read` is worked out afresh if it was behind the stream's first entry";
    Choice LagUsesLength "lag-uses-length" in redis(7, 2, 7).but(redis(7, 4, 0)).and(redis(7, 4, 7)),
        "The `lag` of a group that is behind a stream's first entry is the stream's length";
    Choice EntriesReadIsCapped "entries-read-is-capped" in redis(8, 6, 0),
        "`ENTRIESREAD` is lowered to the number of entries ever added";
    Choice DeliveriesPropagatePosition "deliveries-propagate-position" in since(7, 4, 0),
        "`XREADGROUP` propagates `XGROUP SETID` after its claims, not only with `NOACK`";
    Choice DeliveriesPropagateOldId "deliveries-propagate-old-id" in redis(8, 6, 0),
        "The claims that `XREADGROUP` propagates have the group's earlier id as `LASTID`";
    Defect HistoryReadPropagatesExec "history-read-propagates-exec" in redis(6, 2, 0).but(redis(7, 0, 0)),
        "A transaction that only reads a consumer's history with `XREADGROUP` propagates an `EXEC` with no `MULTI`";
    Choice NewConsumersPropagateLast "new-consumers-propagate-last" in redis(8, 8, 0),
        "`XREADGROUP` propagates a consumer that it creates even without `NOACK`, and after the group's position";
    Choice UnbalancedErrorNamesCommand "unbalanced-error-names-command" in since(7, 2, 0),
        "The error for a stream without an id tells `XREAD` from `XREADGROUP`";
    Choice UnbalancedErrorOffersPlus "unbalanced-error-offers-plus" in redis(8, 0, 0),
        "The error for a stream without an id mentions `+`";

    // Transactions.
    Defect WatchedDeadKeyAborts "watched-dead-key-aborts" in before(7, 0, 0),
        "`EXEC` aborts because of a key that was already dead when it was watched";
    Choice SaveIsQueued "save-is-queued" in before(7, 0, 0),
        "`SAVE` is allowed in a transaction";
    Choice NestingSpoilsTransaction "nesting-spoils-transaction" in VALKEY,
        "`MULTI` or `WATCH` inside a transaction makes its `EXEC` abort";
    Choice IdleLtrimSparesWatchers "idle-ltrim-spares-watchers" in VALKEY,
        "An `LTRIM` that removes nothing does not count as a change for `WATCH`";

    // Blocking commands.
    Choice WakingServesOneKey "waking-serves-one-key" in before(7, 2, 0),
        "A blocked client is served from the key that woke it, which is reclaimed if dead; elsewhere its whole command runs again";
    Choice ScriptsRefuseBlockingPops "scripts-refuse-blocking-pops" in before(7, 2, 0),
        "A script may call no blocking pop or move but `BLMPOP` and `BZMPOP`";
    Choice BlockTimeoutOverflows "block-timeout-overflows" in before(7, 2, 0),
        "A blocking command calls a timeout of 2^63 ms negative, and waits for ever if only its deadline overflows";
    Choice ScriptsRefuseBlockOption "scripts-refuse-block-option" in before(7, 4, 0),
        "A script may not give `XREAD` or `XREADGROUP` the option `BLOCK`";
    Defect ConsumerOutwaitsItsStream "consumer-outwaits-its-stream" in before(7, 0, 0),
        "A blocked `XREADGROUP` waits on after its stream has expired or been deleted";
    Defect OtherTypeReordersQueue "other-type-reorders-queue" in before(7, 0, 0),
        "A client that waits for a list loses its place in the queue when a sorted set comes under that key, and the reverse";
    Defect RetryRestartsTimeout "retry-restarts-timeout" in redis(7, 2, 0).but(redis(7, 2, 5)),
        "A blocked read of a stream starts its timeout again whenever an entry comes that is not for it";
    Defect BlockTimeoutRoundsDown "block-timeout-rounds-down" in before(7, 0, 10),
        "A blocking command rounds its timeout down to milliseconds, so with less than one it waits for ever";
    Defect OverwriteWakesNobody "overwrite-wakes-nobody" in since(2, 6, 0),
        "A list or sorted set that a `*STORE` command puts in place of another value wakes no client that waits for it";
    Defect BzmpopWaitsForEveryWord "bzmpop-waits-for-every-word" in redis(7, 0, 0).but(redis(7, 0, 4)),
        "A blocked `BZMPOP` also waits for keys named like its timeout and its number of keys";

    // Scripts.
    Choice ScriptsTakeFlags "scripts-take-flags" in since(7, 0, 0),
        "A script can start with a line such as `#!lua flags=no-writes`";
    Choice ScriptFlagsAreCheckedLate "script-flags-are-checked-late" in redis(7, 0, 0).but(redis(7, 0, 4)),
        "A read-only replica queues a script that declares writes, and refuses it only when it runs";
    Choice ScriptsReseedRandom "scripts-reseed-random" in before(7, 0, 0),
        "`math.random` gives every script the same numbers";
    Choice ScriptCacheIsReplicated "script-cache-is-replicated" in before(7, 0, 0),
        "`SCRIPT LOAD` and `SCRIPT FLUSH` are propagated, and a replica's first copy has the cached scripts";
    Choice ScriptsSeeServer "scripts-see-server" in VALKEY,
        "A script can call the `redis` table `server`";
    Defect ReplicaScriptSeesDeadKey "replica-script-sees-dead-key" in before(7, 0, 0),
        "A script on a replica reads a dead key as if it were alive";
    Defect ScriptSendsExponents "script-sends-exponents" in redis(7, 2, 0).but(redis(7, 2, 5)),
        "A script passes 100000000 to a command as `1e+8`, which no command takes for a timeout";
    Choice ScriptErrorsAreStrings "script-errors-are-strings" in before(7, 0, 0),
        "A script's errors are Lua strings, so one that ends it loses its code behind `ERR Error running script`";
    Choice ScriptErrorsOmitRedis "script-errors-omit-redis" in VALKEY,
        "The errors of scripts do not say `Redis`, and `NOSCRIPT` does not suggest `EVAL`";
    Choice ScriptErrorsOmitName "script-errors-omit-name" in valkey(9, 1, 0),
        "An error that ends a script does not give its SHA-1, or the function's name";

    // What replicas and the AOF are sent.
    Choice RelativeTimeoutsPropagate "relative-timeouts-propagate" in before(7, 0, 0),
        "Timeouts reach replicas as durations, so lag lengthens them";
    Choice OnlyExecIsWrapped "only-exec-is-wrapped" in before(7, 0, 0),
        "`MULTI` and `EXEC` surround what a transaction or a script that writes propagates, even one command, and nothing else";
    Choice ScanIsWrapped "scan-is-wrapped" in redis(7, 0, 0).but(redis(7, 0, 10)),
        "Keys that one `SCAN` or `RANDOMKEY` reclaims are propagated as a transaction";
    Choice RestartedPrimaryResumes "restarted-primary-resumes" in since(7, 0, 0),
        "A primary that starts from its RDB file lets a replica resume, and sends it a deletion for each dead key that it left out";
    Defect EmptyAofFailsToLoad "empty-aof-fails-to-load" in redis(6, 2, 0).but(redis(7, 0, 0)),
        "`DEBUG LOADAOF` answers with an error if the file is empty";
    Choice SetDeletesAsServer "set-deletes-as-server" in redis(8, 8, 0),
        "Whether `SET` with a past deadline propagates `UNLINK` is up to `lazyfree-lazy-server-del`, not `lazyfree-lazy-expire`";
    Choice LazyFreeByDefault "lazy-free-by-default" in VALKEY,
        "The `lazyfree` settings are on by default, so an expiry is propagated as `UNLINK`";
    Choice ExpiredFieldsPropagateTogether "expired-fields-propagate-together" in VALKEY,
        "Fields that expire together are one `HDEL`, and a hash that a sweep empties is deleted as well";
    Choice FloatIncrementPropagatesKeepttl "float-increment-propagates-keepttl" in redis(8, 0, 0),
        "`HINCRBYFLOAT` is propagated as `HSETEX KEEPTTL`";
    Choice HexpirePropagatesChanges "hexpire-propagates-changes" in redis(7, 4, 0),
        "`HEXPIRE` propagates only the fields that it changed";
    Choice HgetexPropagatesChanges "hgetex-propagates-changes" in VALKEY,
        "`HGETEX` propagates only the fields that it changed";
    Choice HgetdelPropagatesHdel "hgetdel-propagates-hdel" in redis(8, 0, 0),
        "`HGETDEL` is propagated as `HDEL`";
    Choice HsetexDropsConditions "hsetex-drops-conditions" in VALKEY,
        "`HSETEX` is propagated without its conditions";
    Choice EmptyFlushdbIsNotPropagated "empty-flushdb-is-not-propagated" in before(7, 0, 4),
        "`FLUSHDB` of an empty database is not propagated";
    Choice PopPropagatesEachMember "pop-propagates-each-member" in before(7, 2, 0),
        "`SPOP` with a count is propagated as one `SREM` for each member";
    Choice PopOfAllPropagatesDel "pop-of-all-propagates-del" in before(7, 2, 0),
        "`SPOP` of a whole set is propagated as `DEL`, whatever `lazyfree-lazy-server-del` says";
    Choice ExpirePropagatesOptions "expire-propagates-options" in since(7, 0, 10),
        "`EXPIRE` is propagated with its conditions";
    Choice SetPxatPropagatesVerbatim "set-pxat-propagates-verbatim" in since(7, 2, 0),
        "`SET` with `PXAT` is propagated with its other options";
    Choice FieldUpdatesPropagateOutcome "field-updates-propagate-outcome" in VALKEY,
        "In a hash with volatile fields, `HSETNX` and the increments are propagated as `HSET` or `HSETEX PXAT`";
    Defect RepeatedTimeoutIsLost "repeated-timeout-is-lost" in redis(8, 4, 0).and(VALKEY),
        "`MSETEX` or `HSETEX` with a timeout given twice is propagated in a form that replicas and the AOF refuse";
    Defect MsetexReclaimsOwnWrite "msetex-reclaims-own-write" in redis(8, 4, 0).and(valkey(9, 1, 0)),
        "`MSETEX` that names a key twice with a past deadline propagates a `DEL` first, so with `XX` replicas skip it all";
    Choice MsetexPropagatesExat "msetex-propagates-exat" in redis(8, 4, 0),
        "`MSETEX` propagates `EXAT` as it is, not as `PXAT`";

    // Counters, notifications, idle times and eviction.
    Choice InfoSaysFields "info-says-fields" in VALKEY,
        "`INFO` has `expired_fields` and `keys_with_volatile_items`, not `expired_subkeys` and `subexpiry`";
    Choice InfoTakesSections "info-takes-sections" in since(7, 0, 0),
        "`INFO` takes more than one section";
    Choice ActiveExpiryIsCounted "active-expiry-is-counted" in redis(8, 6, 0),
        "`INFO` has `expired_keys_active` and `expired_subkeys_active`";
    Choice SkippedWriteIsCounted "skipped-write-is-counted" in redis(8, 8, 0),
        "`SET` or `INCREX` with a deadline in the past counts in `expired_keys`, even if there was no key";
    Choice SkippedRestoreIsCounted "skipped-restore-is-counted" in redis(8, 6, 2),
        "`RESTORE` with a deadline in the past counts in `expired_keys`, even if there was no key";
    Choice NewKeyEvent "new-key-event" in since(7, 0, 0),
        "`notify-keyspace-events` takes `n`, for the event `new`";
    Choice HexpiredIsAnExpiryEvent "hexpired-is-an-expiry-event" in VALKEY,
        "The `hexpired` of a sweep is in the class `x`, not `h`";
    Choice EarlyIdleTimeIsHalfATurn "early-idle-time-is-half-a-turn" in redis(6, 2, 0).but(redis(7, 0, 0)),
        "`RESTORE` with an `IDLETIME` from before the last turn of the 24-bit LRU clock makes the key 97 days idle";
    Choice IdleTimeWrapsShort "idle-time-wraps-short" in since(2, 2, 0).but(valkey(9, 1, 0)),
        "An idle time that spans a turn of the 24-bit LRU clock is a second short";
    Choice FullServerQueuesNothing "full-server-queues-nothing" in before(7, 4, 0),
        "A server that is out of memory refuses every command in a transaction, reads included";
    Choice FullServerRefusesHexpire "full-server-refuses-hexpire" in redis(7, 4, 0).but(redis(8, 6, 0)),
        "A server that is out of memory refuses `HEXPIRE`, though it runs `EXPIRE`";
    Defect EvictionGivesUp "eviction-gives-up" in redis(8, 6, 0),
        "Eviction stops if a sample happens to find no key, so a full server can refuse a write while it has keys to evict";
    Choice NoloopHidesOwnExpiry "noloop-hides-own-expiry" in since(7, 0, 10),
        "With `NOLOOP`, a client is not told of a key that it has read and that its own command reclaims";
    Choice SourcesRaiseNoMiss "sources-raise-no-miss" in before(7, 0, 0),
        "`COPY` and the `*STORE` commands raise no `keymiss` for their sources";
    Choice FlushInvalidatesFirst "flush-invalidates-first" in redis(7, 4, 0),
        "A tracking client that waits for its own flush is sent the invalidation before the reply";
    Fatal InvalidationSplitsReply "invalidation-splits-reply" in before(7, 0, 0),
        "A tracking client is sent the invalidations of its own command at once, even in the middle of the reply";
    Fatal FlushInvalidationSplitsReply "flush-invalidation-splits-reply" in before(7, 0, 10),
        "A tracking client that flushes is sent its invalidation at once, even in the middle of the reply to `EXEC`";

    // Crashes.
    Fatal RepeatedFieldCrashes "repeated-field-crashes" in redis(8, 6, 0).but(redis(8, 8, 0)),
        "`HSETEX` that gives a large hash its first timeouts crashes the server if it names a field twice";
    Fatal HugeFieldCountCrashes "huge-field-count-crashes" in redis(8, 6, 0).but(redis(8, 8, 0)),
        "`HEXPIRE` with a count of fields just under 2^31 crashes the server";
    Fatal HugeOffsetCrashes "huge-offset-crashes" in before(7, 0, 10),
        "`SETRANGE` at an offset just under 2^63 crashes the server";
    Fatal LongFirstMemberCrashes "long-first-member-crashes" in redis(6, 2, 6).but(redis(7, 0, 4)),
        "`ZRANGESTORE` crashes the server if its first member does not fit a listpack";
    Fatal DroppedClaimsOverflow "dropped-claims-overflow" in redis(7, 0, 0).but(redis(7, 0, 4)),
        "`XAUTOCLAIM` corrupts the server's memory if it drops more pending entries than its `COUNT`";
    Fatal OwnExpiryCrashesReplica "own-expiry-crashes-replica" in redis(7, 0, 0).but(redis(7, 0, 10)),
        "A writable replica that keeps an AOF crashes when it reclaims a key of its own in the background";
    Fatal MinusOneDeadlineDangles "minus-one-deadline-dangles" in redis(8, 6, 0),
        "A key that a writable replica gives the deadline -1 stays in the table of timeouts after it is deleted, and the server later crashes";
    Fatal NegativeDeadlineDangles "negative-deadline-dangles" in VALKEY,
        "After a `RESTORE` whose timeout overflows, a writable replica crashes once the key is written and then deleted";
    Fatal RandomkeySpinsInPause "randomkey-spins-in-pause" in redis(6, 2, 0).but(redis(7, 2, 8)).and(redis(7, 4, 0).but(redis(7, 4, 7))),
        "`RANDOMKEY` during `CLIENT PAUSE` hangs the server if every key is dead";
    Fatal EmptyHashFailsSave "empty-hash-fails-save" in VALKEY,
        "The child that saves in the background, or makes a replica's first copy, crashes at an empty hash that `COPY` has left";
    Fatal LoadedClaimsPropagate "loaded-claims-propagate" in redis(6, 2, 0).but(redis(7, 0, 0)),
        "`DEBUG LOADAOF` sends replicas the file's `XCLAIM`s, and for one in a transaction, a `MULTI` that never ends";
    Fatal BadDigestAnswersTwice "bad-digest-answers-twice" in redis(8, 4, 0),
        "`SET` with `GET` and a digest of the wrong length sends two replies";
    Fatal HpersistNestsError "hpersist-nests-error" in VALKEY.but(valkey(9, 1, 0)),
        "`HPERSIST` on a key of another type puts its error in an array, which it finishes only for one field";
    Fatal RenameDanglesHashName "rename-dangles-hash-name" in redis(7, 4, 0).but(redis(7, 4, 7)),
        "A hash that is renamed, moved or copied after an `HEXPIRE`, with no sweep booked, keeps a freed name; a later field expiry can crash the server";
    Fatal BadArgumentCrashesFlush "bad-argument-crashes-flush" in redis(7, 4, 0).but(redis(8, 6, 0)),
        "After a function has passed `redis.call` a value that is no string or number, `FUNCTION FLUSH` or a reload crashes the server";
    Fatal HsetexDropsKey "hsetex-drops-key" in VALKEY,
        "`HSETEX` on a key named like a condition, such as `FNX`, takes the next word for the key in its events and its stream";

    // Wording.
    Choice CapitalSetexError "capital-setex-error" in before(2, 8, 0),
        "A bad timeout is an `invalid expire time in SETEX`";
    Choice TerseUnknownCommand "terse-unknown-command" in before(5, 0, 0),
        "The error for an unknown command does not list its arguments";
    Choice BackquotedUnknownCommand "backquoted-unknown-command" in before(7, 0, 0),
        "The error for an unknown command puts words in backquotes";
    Choice SeventeenDigitScores "seventeen-digit-scores" in before(7, 2, 0),
        "Scores are printed with 17 digits, not with the fewest that read back";
    Choice LargeZscanPrintsSeventeenDigits "large-zscan-prints-seventeen-digits" in since(7, 2, 0),
        "`ZSCAN` of a large sorted set prints scores with 17 digits";
    Choice TerseRankError "terse-rank-error" in before(7, 0, 4),
        "The error for `LPOS` with `RANK 0` does not mention negative ranks";
    Choice BareCommandNames "bare-command-names" in before(7, 0, 0),
        "Errors name a command bare, as in `invalid expire time in set`";
    Choice TerseUnknownArgument "terse-unknown-argument" in redis(8, 4, 0).but(redis(8, 8, 0)),
        "`HGETEX` and `HSETEX` read each other's options, and then call them an `unknown argument` that is not named";
    Choice UnknownCommandOmitsEmptyList "unknown-command-omits-empty-list" in redis(8, 6, 0),
        "The error for an unknown command with no arguments ends after its name";
    Choice RefusalNamesCommand "refusal-names-command" in VALKEY,
        "A command that is not allowed inside a transaction is named in the error";
    Choice MsetexNamesItsErrors "msetex-names-its-errors" in redis(8, 4, 0),
        "`MSETEX` with too few words answers `wrong number of key-value pairs`, and words a bad count its own way";
}
