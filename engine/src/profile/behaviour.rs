//! The one table of what differs between releases.

use std::fmt;

use super::releases::{Releases, VALKEY, before, redis, since};

macro_rules! behaviours {
    ($($kind:ident $variant:ident $name:literal in $releases:expr, $summary:literal;)*) => {
        /// Something that some releases do and others do not: a choice, or a defect. A defect is
        /// phrased so that having it is the fault.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
                const CHOICE: bool = false;
                const DEFECT: bool = true;
                [$($kind),*][self as usize]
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
    CHOICE WholeSeconds "whole-seconds" in before(2, 6, 0),
        "Deadlines are whole seconds, so a key lives up to a second longer than asked";
    CHOICE WriteDeletesVolatileKey "write-deletes-volatile-key" in before(2, 1, 3),
        "Changing a volatile key deletes it first, and `EXPIRE` cannot replace a timeout";
    CHOICE TickReclaimsAtDeadline "tick-reclaims-at-deadline" in redis(8, 6, 0),
        "A background tick at exactly a key's deadline reclaims it, though a read then finds it alive";
    CHOICE PastDeadlineExpires "past-deadline-expires" in VALKEY,
        "A key given a deadline in the past raises `expired`, not `del`";
    CHOICE SetSkipsDeadKey "set-skips-dead-key" in since(8, 8, 0),
        "`SET` with a deadline in the past stores nothing, where others store a dead key";
    DEFECT ExpireWrapsAround "expire-wraps-around" in before(7, 0, 0),
        "An `EXPIRE` that overflows can wrap around to a short timeout";
    CHOICE ReplicaWriteSeesDeadKey "replica-write-sees-dead-key" in before(7, 0, 0),
        "A write on a writable replica works on a dead key as if it were alive";

    // Commands and options.
    CHOICE ExpireOptions "expire-options" in since(7, 0, 0),
        "`EXPIRE` and its kin take `NX`, `XX`, `GT` and `LT`";
    CHOICE SetChecksBeforeGet "set-checks-before-get" in before(7, 0, 0),
        "`SET` refuses `NX` with `GET`, and tests `XX` before it reads";
    CHOICE SetIfEqual "set-if-equal" in since(8, 4, 0),
        "`SET` takes `IFEQ`";
    CHOICE SetIfDigest "set-if-digest" in redis(8, 4, 0),
        "`SET` takes `IFNE`, `IFDEQ` and `IFDNE`";
    CHOICE MissingKeyTtlIsMinusOne "missing-key-ttl-is-minus-one" in before(2, 8, 0),
        "`TTL` of a missing key is -1, not -2";
    CHOICE NoEvents "no-events" in before(2, 8, 0),
        "There are no keyspace events";
    CHOICE DecrementWraps "decrement-wraps" in before(7, 0, 0),
        "`DECRBY` of the least integer adds it";

    // Transactions.
    DEFECT WatchedDeadKeyAborts "watched-dead-key-aborts" in before(7, 0, 0),
        "`EXEC` aborts because of a key that was already dead when it was watched";

    // What replicas and the AOF are sent.
    DEFECT RelativeTimeoutsPropagate "relative-timeouts-propagate" in before(7, 0, 0),
        "Timeouts reach replicas as durations, so lag lengthens them";
    CHOICE OnlyExecIsWrapped "only-exec-is-wrapped" in before(7, 0, 0),
        "`MULTI` and `EXEC` surround what a transaction propagates, even one command, and nothing else";
    CHOICE ScanIsWrapped "scan-is-wrapped" in redis(7, 0, 0).but(redis(7, 0, 10)),
        "Keys that one `SCAN` or `RANDOMKEY` reclaims are propagated as a transaction";
    CHOICE PropagationKeepsOptions "propagation-keeps-options" in since(7, 2, 0),
        "`EXPIRE`, and `SET` with `PXAT`, are propagated with their options";
    CHOICE LazyFreeByDefault "lazy-free-by-default" in VALKEY,
        "The `lazyfree` settings are on by default, so an expiry is propagated as `UNLINK`";

    // Wording.
    CHOICE TerseExpireError "terse-expire-error" in before(7, 0, 0),
        "A bad timeout is an `invalid expire time in set`, without quotes or `command`";
    CHOICE CapitalSetexError "capital-setex-error" in before(2, 6, 0),
        "A bad timeout is an `invalid expire time in SETEX`";
    CHOICE TerseUnknownCommand "terse-unknown-command" in before(5, 0, 0),
        "The error for an unknown command does not list its arguments";
    CHOICE BackquotedUnknownCommand "backquoted-unknown-command" in before(7, 0, 0),
        "The error for an unknown command puts words in backquotes";
    CHOICE SeventeenDigitScores "seventeen-digit-scores" in before(7, 2, 0),
        "Scores are printed with 17 digits, not with the fewest that read back";
}
