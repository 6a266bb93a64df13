//! The rows of the commands that some installable release has and the engine does not model.

use super::{Command, Flags, read};
use crate::profile::releases::{ALL, Releases, VALKEY, before, redis, since, valkey};

const NONE: Flags = Flags::empty();

/// Commands that the same releases have, with the same flags.
const GROUPS: &[(Releases, Flags, &str)] = &[
    (
        ALL,
        NONE,
        "ACL ASKING AUTH \
         CLUSTER COMMAND GEOADD GEODIST GEOHASH GEOPOS GEORADIUS GEORADIUSBYMEMBER \
         GEORADIUSBYMEMBER_RO GEORADIUS_RO GEOSEARCH GEOSEARCHSTORE HELLO LOLWUT \
         PFADD PFCOUNT PFDEBUG PFMERGE PFSELFTEST PUBLISH \
         PUBSUB QUIT READONLY READWRITE RESET RESTORE-ASKING ROLE \
         SHUTDOWN",
    ),
    (ALL, Flags::FROM_REPLICA, "PSYNC REPLCONF SYNC"),
    (ALL, Flags::LINGERS, "LATENCY MODULE"),
    (ALL, Flags::REPLICATION, "WAIT"),
    (ALL, Flags::SUBSCRIBES, "MONITOR PSUBSCRIBE PUNSUBSCRIBE SUBSCRIBE UNSUBSCRIBE"),
    (ALL, Flags::OTHER_CLOCK.union(Flags::LINGERS), "LASTSAVE"),
    (ALL, Flags::REACHES_OUTSIDE.union(Flags::REPLICATION), "FAILOVER REPLICAOF SLAVEOF"),
    (ALL, Flags::SEES_DEAD, "MEMORY"),
    (ALL, Flags::SEES_DEAD.union(Flags::LINGERS), "SLOWLOG"),
    (
        redis(8, 8, 0),
        NONE,
        "ARCOUNT ARDEL ARDELRANGE ARGET ARGETRANGE ARGREP ARINFO ARINSERT ARLASTITEMS ARLEN \
         ARMGET ARMSET ARNEXT AROP ARRING ARSCAN ARSEEK ARSET XIDMPRECORD XNACK",
    ),
    (since(7, 0, 0), NONE, "SPUBLISH"),
    (since(7, 0, 0), Flags::SUBSCRIBES, "SSUBSCRIBE SUNSUBSCRIBE"),
    (valkey(9, 1, 0), NONE, "CLUSTERSCAN"),
    (VALKEY, Flags::LINGERS, "COMMANDLOG"),
    (redis(8, 6, 0), Flags::LINGERS, "HOTKEYS"),
    (
        redis(8, 6, 0),
        NONE,
        "TRIMSLOTS VADD VCARD VDIM VEMB VGETATTR VINFO VISMEMBER VLINKS VRANDMEMBER \
         VRANGE VREM VSETATTR VSIM XACKDEL XCFGSET XDELEX",
    ),
    (before(7, 0, 0), NONE, "STRALGO"),
    (since(7, 2, 0), Flags::REPLICATION, "WAITAOF"),
];

pub fn rows() -> impl Iterator<Item = Command> {
    GROUPS.iter().flat_map(|&(releases, flags, names)| {
        names.split(' ').map(move |name| {
            let row = read(name, -1, &[], |cx, _| Err(cx.unmodelled(cx.name())));
            row.only(releases).with(flags | Flags::UNMODELLED)
        })
    })
}
