//! What the runner needs from anything that a scenario runs on.

use ttlsim_engine::{Event, Excess, Profile, Propagated, Release, Reply};

use crate::scenario::Scenario;
use crate::scenario::action::{Action, Client, NodeId};

/// The engine, a set of real servers, or someone's URL. One value runs one scenario at a time and
/// is reused for the next. All waiting is the target's business.
pub trait Target {
    /// What the given node says it is.
    fn release(&self, node: NodeId) -> Release;

    /// The profile that describes the node best.
    fn profile(&self, node: NodeId) -> Profile {
        profile_for(self.release(node))
    }

    /// Whether the primary is exactly a measured release. Any other server has its profile fitted.
    fn is_measured(&self) -> bool {
        true
    }

    /// What cannot be observed on this target, and is therefore left uncompared.
    fn blind_spots(&self) -> BlindSpots {
        BlindSpots::default()
    }

    /// For a target that runs background expiry on its own schedule: what it hides even from a caller
    /// that [allows for that](Target::allow_for_cycle).
    fn own_cycle(&self) -> Option<BlindSpots> {
        None
    }

    /// Says that every moment of reclaiming will be accepted in the next scenario. Otherwise such a
    /// target refuses a scenario whose replies depend on those moments.
    fn allow_for_cycle(&mut self) {}

    /// How often a server read its clock during the last scenario's command that
    /// [took time](crate::scenario::instant). Readings by its other threads count too.
    fn readings(&self) -> u32 {
        0
    }

    /// Forgets the last scenario, however it ended, and takes on this one's setup. The steps are
    /// there to plan by; they arrive again through [`perform`](Target::perform).
    fn begin(&mut self, scenario: &Scenario) -> Result<(), TargetError>;

    /// Does the actions in order, pipelined as far as the target likes, and pushes one observation
    /// for each. After an error, `seen` has those of the actions that came before the failing one.
    fn perform(
        &mut self,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<(), TargetError>;
}

/// Starts targets that have run nothing yet, one for each worker or each repeat.
pub trait Launch {
    fn open(&self) -> Result<Box<dyn Target + Send>, TargetError>;
}

/// Releases before this cannot be installed and measured, and other products claim to be them.
pub const OLDEST_CURRENT: Release = Release::redis(6, 2, 0);

/// The profile for a server that claims to be this release. It is never a historic one.
pub fn profile_for(claim: Release) -> Profile {
    Profile::nearest(claim.max(OLDEST_CURRENT))
}

/// The parts of an [`Observation`], in the order in which a difference matters to a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Aspect {
    Reply,
    Pushes,
    Events,
    Propagated,
}

impl Aspect {
    pub const ALL: [Self; 4] = [Self::Reply, Self::Pushes, Self::Events, Self::Propagated];

    /// Files of known differences and JSON reports store these names.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Reply => "reply",
            Self::Pushes => "pushes",
            Self::Events => "events",
            Self::Propagated => "propagated commands",
        }
    }
}

/// An aspect that a target does not show, and why.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[error("{}: {why}", aspect.name())]
pub struct BlindSpot {
    pub aspect: Aspect,
    pub why: String,
}

/// For each kind of effect that a target does not show, the reason.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BlindSpots {
    pub events: Option<String>,
    pub propagated: Option<String>,
}

impl BlindSpots {
    pub fn reason(&self, aspect: Aspect) -> Option<&str> {
        match aspect {
            Aspect::Events => self.events.as_deref(),
            Aspect::Propagated => self.propagated.as_deref(),
            Aspect::Reply | Aspect::Pushes => None,
        }
    }

    pub fn all(&self) -> impl Iterator<Item = BlindSpot> {
        let spot = |aspect| Some(BlindSpot { aspect, why: self.reason(aspect)?.to_owned() });
        Aspect::ALL.into_iter().filter_map(spot)
    }

    /// What cannot be seen on this target or on the other.
    pub fn or(&self, other: &Self) -> Self {
        let Self { events, propagated } = self.clone();
        Self {
            events: events.or_else(|| other.events.clone()),
            propagated: propagated.or_else(|| other.propagated.clone()),
        }
    }
}

/// What one action brought about, in the order that it happened on each node.
///
/// Events and propagated commands are those that a node raised on its own account: on a command,
/// the addressed node's; on `advance`, every running node's. What a replica does in applying its
/// stream, and what a node does in loading its files, is left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Observation {
    /// A `follow` answers `full` or `partial`. Absent for any other step that is no command, and for
    /// a command that was never answered.
    pub reply: Option<Reply>,
    pub events: Vec<(NodeId, Event)>,
    pub propagated: Vec<(NodeId, Propagated)>,
    /// The RESP3 messages that the command's client was sent since its last reply, up to this one.
    /// Those that no reply follows are on the step that ends the connection.
    pub pushes: Vec<Reply>,
    /// For a target that reports each step as it ends. The runner takes these out, and puts each late
    /// reply on the step that waited for it.
    pub waits: Vec<Wait>,
}

/// A change in whether a client is blocked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wait {
    /// This step's command has blocked.
    Begins,
    /// An earlier command is answered, or its connection has ended.
    Ends { node: NodeId, client: Client, reply: Option<Reply> },
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    /// The target cannot be started, reached or held, so nothing can be judged on it.
    #[error("{0}")]
    Unavailable(String),
    /// A server died, or broke the protocol. `log` is the tail of its log.
    #[error("{cause}")]
    Crashed { cause: String, log: String },
    /// A server stopped answering.
    #[error("{cause}")]
    Hung { cause: String, log: String },
    /// The scenario needs something that this target lacks.
    #[error("{0}")]
    Unsupported(Limit),
    /// The scenario needs something that the engine does not model: it is server-only.
    #[error("the engine does not model {0}")]
    Unmodelled(String),
    /// The scenario passes a size limit, which makes it a bad scenario on every target.
    #[error(transparent)]
    TooLarge(#[from] Excess),
}

impl TargetError {
    /// The message, followed by the end of the log of a server that crashed or hung.
    pub fn with_log(&self) -> String {
        match self {
            Self::Crashed { log, .. } | Self::Hung { log, .. } => {
                format!("{self}\n{log}").trim_end().to_owned()
            }
            _ => self.to_string(),
        }
    }

    /// Whether a server crashed or hung.
    pub fn is_crash(&self) -> bool {
        matches!(self, Self::Crashed { .. } | Self::Hung { .. })
    }

    /// A limit that has no variant of its own.
    pub fn unsupported(why: impl Into<String>) -> Self {
        Self::Unsupported(Limit::Other(why.into()))
    }
}

/// Why a target cannot run or decide a scenario. Reports group these by variant.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// The server has no such command or feature.
    #[error("the server lacks {0}")]
    Lacks(String),
    /// The scenario relies on the default of a setting, and the server has another value.
    #[error("the server is configured with `{name} {value}`")]
    Setting { name: String, value: String },
    /// The scenario does something that is not safe on a server that holds data.
    #[error("only --disposable allows {0}")]
    NeedsDisposable(String),
    /// The scenario could have the server use a file, an address or code outside its scratch folder.
    #[error("only --allow-outside allows {0}, which could reach outside the scratch folder")]
    ReachesOutside(String),
    #[error("time would pass inside a command, and a held clock moves only between steps")]
    TimeInsideCommand,
    #[error("`takes` needs a held clock")]
    TakesOnRealTime,
    #[error("the server reads its clock over {0} times in a command, and each would be tried")]
    TooManyReadings(u32),
    #[error("the server keeps deadlines by the monotonic clock, which rules out {0}")]
    MonotonicClock(&'static str),
    #[error("the server's clock is moved by a command, which rules out {0}")]
    CommandedClock(&'static str),
    #[error("a blocking command has a timeout, and the server's timers cannot be driven")]
    RealTimer,
    #[error("one client may wake another, and the server does that at a moment of its own")]
    UndrivenWakeUp,
    #[error("a command is still blocked where the run has to stop or to use a saved reply")]
    StillBlocked,
    #[error("a pause rules out {0}")]
    Paused(&'static str),
    #[error("a reply depends on when dead keys are reclaimed, which the server does not show")]
    DependsOnReclaiming,
    #[error("it relies on a write that Redis's files lose, and the server has no such files")]
    DependsOnFiles,
    #[error("inconclusive on real time: {0}")]
    Inconclusive(&'static str),
    /// A wrong result was seen once, and not when the scenario was run again.
    #[error("a reply was wrong once, and not again")]
    Intermittent,
    /// A check is about something that the target does not show.
    #[error("it checks {0}")]
    Unobserved(BlindSpot),
    /// The first entry of the scenario's `left_out`.
    #[error("it leaves out {0}. To accept it without that, remove its `left_out`")]
    LeftOut(String),
    #[error("{0}")]
    Other(String),
}

impl From<Limit> for TargetError {
    fn from(limit: Limit) -> Self {
        Self::Unsupported(limit)
    }
}
