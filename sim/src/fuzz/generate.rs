//! Scenarios from seeds.
//!
//! Commands are written from the grammars in the engine's command table, so a new row is generated
//! with no change here. Uniform choices would rarely meet a deadline, so two things are not
//! uniform. Each seed picks its own small mix of commands, keys and features, which lets rare
//! sequences be common in some scenario. And an engine runs alongside as a [`Guide`], so that the
//! clock and new timeouts can be aimed at the deadlines that exist.

mod ability;
pub(super) mod clock;
mod dice;
pub(crate) mod guide;
pub(super) mod limits;
pub(super) mod mix;
pub(super) mod repertoire;
mod script;
#[cfg(test)]
mod tests;
mod words;

use ttlsim_engine::commands::{Command, Flags, Order};
use ttlsim_engine::{Bytes, Profile};

pub use self::ability::Ability;
pub use self::guide::{Guide, Life, Met};
use self::repertoire::Repertoire;
use crate::judge::lacks::{SECOND_DATABASE, needs_second_database};
use crate::scenario::{ActiveExpiry, Choice, Scenario, Step};

/// One scenario in this many has even the steps that are known to go wrong.
pub const UNAVOIDING_ODDS: u32 = 8;

/// What scenarios are wanted. With the same plan, a seed gives the same scenario everywhere.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The release that the scenarios are for.
    pub profile: Profile,
    /// A second release that they will run on. Only commands that both have are generated.
    pub peer: Option<Profile>,
    /// The law that they are to test, within its conditions.
    pub law: Option<Law>,
    /// Without one, a fifth of the scenarios have active expiry.
    pub active_expiry: Option<ActiveExpiry>,
    pub clusters: Clusters,
    /// Whether the server's `long double` is known to be the engine's, which is x86-64's. If not,
    /// float increments keep to sums that are exact on every platform.
    pub x87_floats: bool,
    /// For a server on real time, the commands that may be sent to it. Such scenarios have one
    /// node, no jumps, and short waits. The server may be someone's, so they also keep clear of
    /// what has crashed servers before: malformed commands, and extreme numbers other than
    /// timeouts.
    pub real_time: Option<fn(&[Bytes]) -> bool>,
    /// What is never generated: a command such as `DUMP`, or one with an option such as `SET GET`.
    pub excluded: Vec<String>,
    /// What else the server cannot do.
    pub unable: Vec<Ability>,
}

/// A law that a server can be held to with itself as the oracle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Law {
    Sweep,
    Replica,
    Restart,
    Instant,
    Script,
}

impl Choice for Law {
    const WORDS: &[(&str, Self)] = &[
        ("sweep", Self::Sweep),
        ("replica", Self::Replica),
        ("restart", Self::Restart),
        ("instant", Self::Instant),
        ("script", Self::Script),
    ];
}

impl Law {
    /// Two runs are compared, so nothing may be left to chance.
    fn admits(self, command: &Command) -> bool {
        // `takes` cannot stand on a command that may block.
        let cannot_be_timed = self == Self::Instant && command.is(Flags::BLOCKS);
        command.order != Order::Scan && !command.is(Flags::RANDOM) && !cannot_be_timed
    }
}

/// Which scenarios have replicas, restarts and settings, all of which cost real servers time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Clusters {
    Never,
    #[default]
    Sometimes,
    Always,
}

impl Choice for Clusters {
    const WORDS: &[(&str, Self)] =
        &[("never", Self::Never), ("sometimes", Self::Sometimes), ("always", Self::Always)];
}

impl Plan {
    pub fn new(profile: Profile) -> Self {
        Self {
            profile,
            peer: None,
            law: None,
            active_expiry: None,
            clusters: Clusters::default(),
            x87_floats: true,
            real_time: None,
            excluded: Vec::new(),
            unable: Vec::new(),
        }
    }

    fn can(&self, ability: Ability) -> bool {
        !self.unable.contains(&ability)
    }

    fn excludes(&self, name: &str) -> bool {
        self.excluded.iter().any(|one| one.eq_ignore_ascii_case(name))
    }

    /// Whether a scenario of this plan may contain the command.
    pub fn allows(&self, args: &[Bytes]) -> bool {
        let is_used = |feature: &String| match feature.split_once(' ') {
            _ if feature == SECOND_DATABASE => needs_second_database(args),
            Some((name, option)) => args[0].is(name) && args[1..].iter().any(|arg| arg.is(option)),
            None => args[0].is(feature),
        };
        let inner = crate::scenario::wrapper::unwrapped(args);
        (inner.len() == args.len() || self.allows(inner))
            && limits::is_affordable(args)
            && !self.excluded.iter().any(is_used)
            && self.real_time.is_none_or(|permits| permits(args) && !limits::repeats_a_name(args))
    }
}

/// Steps to leave out of scenarios.
pub trait Avoidance {
    /// Whether to leave out a step that meets this, and that the engine answers so.
    fn leaves_out(&self, step: &Step, met: Met, reply: Option<&ttlsim_engine::Reply>) -> bool;

    fn most_turns(&self) -> usize;
}

#[derive(Debug)]
pub struct Generator {
    plan: Plan,
    repertoire: Repertoire,
}

#[derive(Clone, Debug)]
pub struct Generated {
    pub scenario: Scenario,
    /// What each step met on the engine.
    pub met: Vec<Met>,
    /// The steps that were generated and then removed, because the engine said that it does not
    /// model it.
    pub withdrawn: Vec<String>,
}

impl Generator {
    pub fn new(plan: Plan) -> Self {
        Self { repertoire: Repertoire::new(&plan), plan }
    }

    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    pub fn generate(&self, seed: u64) -> Generated {
        self.generate_with(None, seed)
    }

    /// The scenario without the steps that the lessons avoid, for all but one seed in [`UNAVOIDING_ODDS`].
    pub fn generate_with(&self, lessons: Option<&dyn Avoidance>, seed: u64) -> Generated {
        let avoids = !dice::Dice::new(!seed).one_in(UNAVOIDING_ODDS);
        script::Script::new(&self.plan, &self.repertoire, lessons.filter(|_| avoids), seed).write()
    }
}
