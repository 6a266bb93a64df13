//! The rows of the commands that some installable release has and the engine does not model.

use super::{Command, Flags, read};
use crate::profile::releases::{ALL, Releases, VALKEY, before, redis, since, valkey};

const NONE: Flags = Flags::empty();

/// Commands that the same releases have, with the same flags.
const GROUPS: &[(Releases, Flags, &str)] = &[
    (
        ALL,
        NONE,
        "ACL ASKING AUTH BGREWRITEAOF BGSAVE BITCOUNT BITFIELD BITFIELD_RO BITPOS CLIENT \
         CLUSTER COMMAND GEOADD GEODIST GEOHASH GEOPOS GEORADIUS GEORADIUSBYMEMBER \
         GEORADIUSBYMEMBER_RO GEORADIUS_RO GEOSEARCH GEOSEARCHSTORE HELLO LATENCY LOLWUT LPOS \
         MODULE MONITOR PFADD PFCOUNT PFDEBUG PFMERGE PFSELFTEST PSUBSCRIBE PSYNC PUBLISH \
         PUBSUB PUNSUBSCRIBE QUIT READONLY READWRITE REPLCONF RESET RESTORE-ASKING ROLE \
         SHUTDOWN SSCAN SUBSCRIBE SUBSTR SYNC UNSUBSCRIBE WAIT XACK XADD XDEL XGROUP XLEN \
         XRANGE XREVRANGE XSETID XTRIM ZDIFF ZINTER ZLEXCOUNT ZMSCORE ZPOPMAX ZPOPMIN \
         ZRANGEBYLEX ZREMRANGEBYLEX ZREVRANGEBYLEX ZREVRANK ZSCAN ZUNION",
    ),
    (ALL, Flags::BLOCKS, "BLMOVE BLPOP BRPOP BRPOPLPUSH BZPOPMAX BZPOPMIN XREAD XREADGROUP"),
    (ALL, Flags::FIELDS, "HSCAN"),
    (ALL, Flags::FIELDS.union(Flags::RANDOM), "HRANDFIELD"),
    (ALL, Flags::OTHER_CLOCK, "LASTSAVE XAUTOCLAIM XCLAIM XINFO XPENDING"),
    (ALL, Flags::RANDOM, "SPOP SRANDMEMBER ZRANDMEMBER"),
    (ALL, Flags::REACHES_OUTSIDE, "FAILOVER MIGRATE REPLICAOF SLAVEOF"),
    (ALL, Flags::SCRIPT, "EVAL EVALSHA SCRIPT"),
    (ALL, Flags::SEES_DEAD, "INFO MEMORY SLOWLOG"),
    (ALL, Flags::SEES_DEAD.union(Flags::OTHER_CLOCK), "OBJECT"),
    (
        redis(8, 8, 0),
        NONE,
        "ARCOUNT ARDEL ARDELRANGE ARGET ARGETRANGE ARGREP ARINFO ARINSERT ARLASTITEMS ARLEN \
         ARMGET ARMSET ARNEXT AROP ARRING ARSCAN ARSEEK ARSET XIDMPRECORD XNACK",
    ),
    (
        since(7, 0, 0),
        NONE,
        "LCS LMPOP SINTERCARD SORT_RO SPUBLISH SSUBSCRIBE SUNSUBSCRIBE ZINTERCARD ZMPOP",
    ),
    (since(7, 0, 0), Flags::BLOCKS, "BLMPOP BZMPOP"),
    (since(7, 0, 0), Flags::SCRIPT, "EVALSHA_RO EVAL_RO FCALL FCALL_RO FUNCTION"),
    (valkey(9, 1, 0), NONE, "CLUSTERSCAN"),
    (VALKEY, NONE, "COMMANDLOG"),
    (
        redis(8, 6, 0),
        NONE,
        "HOTKEYS TRIMSLOTS VADD VCARD VDIM VEMB VGETATTR VINFO VISMEMBER VLINKS VRANDMEMBER \
         VRANGE VREM VSETATTR VSIM XACKDEL XCFGSET XDELEX",
    ),
    (before(7, 0, 0), NONE, "STRALGO"),
    (since(7, 2, 0), NONE, "WAITAOF"),
];

pub fn rows() -> impl Iterator<Item = Command> {
    GROUPS.iter().flat_map(|&(releases, flags, names)| {
        names.split(' ').map(move |name| {
            let row = read(name, -1, &[], |cx, _| Err(cx.unmodelled(cx.name())));
            row.only(releases).with(flags | Flags::UNMODELLED)
        })
    })
}
