//! What the rest of ttlsim needs to know about a command, whether or not the engine models it.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Flags: u32 {
        /// The engine has no handler for it. Its row has no arity or grammar either.
        const UNMODELLED = 1;
        /// It may wait for another client or for the clock.
        const BLOCKS = 1 << 1;
        /// Its reply can tell a dead key or field from one that has been reclaimed.
        const SEES_DEAD = 1 << 2;
        /// It works on the fields of a hash.
        const FIELDS = 1 << 3;
        /// It reaches keys that it does not name.
        const KEYSPACE = 1 << 4;
        /// It selects a database, or moves a key to another.
        const DATABASES = 1 << 5;
        /// It opens, ends or guards a transaction.
        const TRANSACTION = 1 << 6;
        /// It is about the server's settings, files or internals.
        const ADMIN = 1 << 7;
        /// It runs or loads Lua.
        const SCRIPT = 1 << 8;
        /// A script may not call it.
        const NO_SCRIPT = 1 << 31;
        /// Chance decides its reply.
        const RANDOM = 1 << 9;
        /// Its reply depends on a time that is not a deadline, such as how long an entry has been idle.
        const OTHER_CLOCK = 1 << 10;
        /// In every form, it has the server connect to an address.
        const REACHES_OUTSIDE = 1 << 11;
        /// It only removes data, so a full node still runs it.
        const FREES = 1 << 12;
        /// The bytes of its reply differ by release.
        const OPAQUE = 1 << 13;
        /// Only a node with a [`Server`](crate::server::Server) admits this row.
        const SERVED = 1 << 14;
        /// A RESP2 subscriber may send it. Only served rows have this flag.
        const SUBSCRIBER = 1 << 15;
        /// It reclaims the dead keys that it comes across in the hash table.
        const WALKS = 1 << 16;
        /// It can give hash fields a timeout.
        const EXPIRES_FIELDS = 1 << 17;
        /// It may leave state in the server that `FLUSHALL` does not remove.
        const LINGERS = 1 << 18;
        /// It starts a child process that writes the server's files.
        const FORKS = 1 << 19;
        /// It starts or ends a stream of messages, so it does not get exactly one reply.
        const SUBSCRIBES = 1 << 20;
        /// A replica sends it to its primary.
        const FROM_REPLICA = 1 << 21;
        /// It changes which server follows which, or waits for replicas.
        const REPLICATION = 1 << 22;
        /// It can lengthen a string in place.
        const GROWS_STRING = 1 << 23;
        /// It is `XGROUP` or `XINFO`, whose subcommand is checked before it is queued.
        const SUBCOMMANDS = 1 << 29;
        /// Its time and memory grow with the product of two lengths.
        const QUADRATIC = 1 << 28;
        /// It writes several keys, and moves no data from one to another.
        const INDEPENDENT_KEYS = 1 << 24;
    }
}
