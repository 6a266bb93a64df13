//! A scenario as the runner sees it: a setup and a flat list of steps.

pub mod action;
pub mod checks;
pub mod crowd;
pub mod expect;
pub mod instant;
pub mod part;
pub mod read;
pub mod requires;
pub mod topology;
pub mod transaction;
pub mod wrapper;
pub mod write;

use std::borrow::Cow;
use std::collections::BTreeSet;

use ttlsim_engine::{Bytes, Protocol, Span, UnixMs};

use self::action::{Action, Call};
use self::checks::Checks;
use self::expect::Expect;
use self::part::Save;
use self::requires::Requires;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    /// Empty if the document has none.
    pub name: String,
    pub description: String,
    pub tags: Vec<String>,
    pub requires: Requires,
    /// Whether a step may answer with an error that no check asked for.
    pub errors_allowed: bool,
    /// The commands in its steps that are a server's own and that no release has, in upper case.
    pub own_commands: BTreeSet<String>,
    /// What a recording or an import had to leave out. A scenario with any of this does not pass.
    pub left_out: Vec<String>,
    pub setup: Setup,
    /// With every `repeat` unrolled.
    pub steps: Vec<Step>,
    /// Where the document starts in its file.
    pub line: Line,
}

impl Scenario {
    /// Whether `config` or a `CONFIG SET` gives the setting a value.
    pub fn sets(&self, name: &str) -> bool {
        let sets = |args: &[Bytes]| match args {
            [config, set, pairs @ ..] if config.is("CONFIG") && set.is("SET") => {
                pairs.iter().step_by(2).any(|word| word.is(name))
            }
            _ => false,
        };
        self.setup.config.iter().any(|(given, _)| given.eq_ignore_ascii_case(name))
            || self.calls().any(|call| sets(&call.args))
    }

    /// The sum of its `advance` steps, and of the time that a command takes.
    pub fn total_wait(&self) -> Span {
        self.steps.iter().fold(Span::ZERO, |sum, step| match step.action {
            Action::Advance(span) => sum + span,
            Action::Call(Call { takes: Some(takes), .. }) => sum + takes.span,
            _ => sum,
        })
    }

    /// The same scenario with only its first steps.
    pub fn up_to(&self, steps: usize) -> Cow<'_, Self> {
        let mut scenario = Cow::Borrowed(self);
        if steps < self.steps.len() {
            scenario.to_mut().steps.truncate(steps);
        }
        scenario
    }

    /// How many steps decide what this one shows: those up to it, or all if its reply may come later.
    pub fn deciding_steps(&self, step: usize) -> usize {
        if self.steps.get(step).is_some_and(Step::may_block) { self.steps.len() } else { step + 1 }
    }

    /// The same scenario with only the [steps that decide](Self::deciding_steps) this one.
    pub fn deciding(&self, step: usize) -> Cow<'_, Self> {
        self.up_to(self.deciding_steps(step))
    }

    /// The commands among its steps.
    pub fn calls(&self) -> impl Iterator<Item = &Call> + Clone {
        self.steps.iter().filter_map(|step| step.action.call())
    }

    /// The command's name, if it is among the scenario's [own](Self::own_commands).
    pub fn own_command(&self, call: &Call) -> Option<&String> {
        self.own_commands.iter().find(|name| call.args[0].is(name))
    }

    pub fn checks_events(&self) -> bool {
        self.steps.iter().any(|step| step.checks.as_ref().is_some_and(|it| it.events.is_some()))
    }

    pub fn has_checks(&self) -> bool {
        self.steps.iter().any(|step| step.checks.is_some())
    }
}

/// A line of a file, counted from 1. It is 0 in what was not read from a file.
pub type Line = u32;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub action: Action,
    pub checks: Option<Box<Checks>>,
    /// What is kept of the reply.
    pub save: Vec<Save>,
    /// The arguments that are kept replies: their positions and names. The action has a
    /// [`placeholder`] for each.
    pub saved: Vec<(usize, String)>,
    pub line: Line,
}

impl Step {
    pub fn may_block(&self) -> bool {
        self.action.call().is_some_and(|call| ttlsim_engine::commands::may_block(&call.args))
    }

    /// The names of the saved values that its check of the reply refers to.
    pub fn recalled(&self) -> Vec<&str> {
        let expected = self.checks.as_ref().and_then(|checks| checks.reply.as_ref());
        expected.map(Expect::saved_names).unwrap_or_default()
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { action, checks: None, save: Vec::new(), saved: Vec::new(), line: 0 }
    }
}

/// What stands for a kept reply in a command until it is run, and in its transcript.
pub fn placeholder(name: &str) -> Bytes {
    format!("{{saved:{name}}}").into()
}

/// The state that a target must be in before the first step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setup {
    pub clock: UnixMs,
    pub active_expiry: ActiveExpiry,
    pub seed: u64,
    pub replicas: u8,
    pub persistence: Persistence,
    pub protocol: Protocol,
    /// Server settings, by lower-case name, on every node.
    pub config: Vec<(String, String)>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            clock: UnixMs(1_700_000_000_000),
            active_expiry: ActiveExpiry::default(),
            seed: 0,
            replicas: 0,
            persistence: Persistence::default(),
            protocol: Protocol::default(),
            config: Vec::new(),
        }
    }
}

/// The settings under which a collection leaves its compact encoding when it has more entries than this.
pub fn lowered_thresholds(entries: u8) -> Vec<(String, String)> {
    // Every release knows these names. A list's setting counts the entries of one node.
    let names = ["hash-max-ziplist-entries", "zset-max-ziplist-entries", "set-max-intset-entries"];
    let all = names
        .map(|name| (name, entries))
        .into_iter()
        .chain([("list-max-ziplist-size", entries.max(1))]);
    all.map(|(name, value)| (name.to_owned(), value.to_string())).collect()
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ActiveExpiry {
    /// The last tick of each `advance` reclaims all that is due.
    #[default]
    Complete,
    /// Each tick runs the release's own sampling cycle.
    Sampled,
    /// Only access reclaims.
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Persistence {
    /// Saved at a clean stop, and by `SAVE`.
    #[default]
    Rdb,
    /// Synced at every write.
    Aof,
    None,
}

/// A setting that a scenario spells as one of a few words.
pub trait Choice: Copy + PartialEq + 'static {
    const WORDS: &[(&str, Self)];

    fn word(self) -> &'static str {
        let found = Self::WORDS.iter().find(|(_, choice)| *choice == self);
        found.expect("every choice has a word").0
    }
}

impl Choice for ActiveExpiry {
    const WORDS: &[(&str, Self)] =
        &[("complete", Self::Complete), ("sampled", Self::Sampled), ("off", Self::Off)];
}

impl Choice for Persistence {
    const WORDS: &[(&str, Self)] = &[("rdb", Self::Rdb), ("aof", Self::Aof), ("none", Self::None)];
}

impl Choice for Protocol {
    const WORDS: &[(&str, Self)] = &[("2", Self::Resp2), ("3", Self::Resp3)];
}
