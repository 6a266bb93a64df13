//! What generated scenarios ask of a server besides its commands.

use crate::scenario::{Scenario, lowered_thresholds, read};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    Resp3,
    JumpBack,
    /// The sizes at which collections change their encoding can be set.
    Thresholds,
    /// Blocked clients are woken and timed out by the held clock.
    Blocking,
    Settings,
    Replicas,
    Promotion,
    Stop,
    Crash,
    Follow,
    Migration,
    Pause,
    Reload,
    Rewrite,
    Counters,
    IdleTimes,
    Tracking,
    EventClasses,
    Eviction,
}

impl Ability {
    /// Those that any scenario may need.
    pub const COMMON: [Self; 4] = [Self::Resp3, Self::JumpBack, Self::Thresholds, Self::Blocking];

    /// Those that only a scenario with replicas, restarts or settings needs.
    pub const OF_DEPLOYMENTS: [Self; 10] = [
        Self::Settings,
        Self::Replicas,
        Self::Promotion,
        Self::Stop,
        Self::Crash,
        Self::Follow,
        Self::Migration,
        Self::Pause,
        Self::Reload,
        Self::Rewrite,
    ];

    /// Those that a server needs in order to be compared with the engine on more than its data.
    pub const OF_INSPECTION: [Self; 5] =
        [Self::Counters, Self::IdleTimes, Self::Tracking, Self::EventClasses, Self::Eviction];

    /// A short scenario that a server without the ability cannot run.
    pub fn probe(self) -> Scenario {
        let yaml = match self {
            Self::Resp3 => "protocol: 3\nsteps: [GET a]",
            Self::JumpBack => "steps: [SET a v, jump: -1s, GET a]",
            Self::Thresholds => {
                let mut probe = Self::JumpBack.probe().up_to(1).into_owned();
                probe.setup.config = lowered_thresholds(0);
                return probe;
            }
            Self::Blocking => "steps: [{cmd: BLPOP a 1, client: other}, RPUSH a v]",
            Self::Settings => {
                "replicas: 1\nsteps: [{cmd: CONFIG SET replica-read-only no, node: replica}]"
            }
            Self::Replicas => "replicas: 1\nsteps: [GET a]",
            Self::Promotion => "replicas: 1\nsteps: [promote: replica]",
            Self::Stop => "steps: [SET a v, stop: primary, start: primary]",
            Self::Crash => "persistence: aof\nsteps: [SET a v, crash: primary, start: primary]",
            Self::Follow => "replicas: 1\nsteps: [{follow: primary, node: replica}]",
            Self::Migration => {
                "replicas: 1\nsteps: [promote: replica, MIGRATE @replica 0 a 0 1000]"
            }
            Self::Pause => "steps: [CLIENT PAUSE 10 WRITE, CLIENT UNPAUSE]",
            Self::Reload => "steps: [DEBUG RELOAD]",
            Self::Rewrite => "persistence: aof\nsteps: [BGREWRITEAOF, DEBUG LOADAOF]",
            Self::Counters => {
                "steps: [SET a v PX 1, SET b v, advance: 1s, INFO stats, INFO keyspace]"
            }
            Self::IdleTimes => "steps: [SET a v, OBJECT IDLETIME a]",
            Self::Tracking => {
                "protocol: 3\nsteps: [CLIENT TRACKING ON, SET a v PX 1, GET a, advance: 1s, PING]"
            }
            Self::EventClasses => {
                "steps: [CONFIG SET notify-keyspace-events KEA, SET a v, advance: 1s]"
            }
            Self::Eviction => "steps: [CONFIG SET maxmemory 1]",
        };
        read::scenarios(yaml.as_bytes()).expect("the probe is valid").remove(0)
    }
}
