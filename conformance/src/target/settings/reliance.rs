//! Whether a scenario relies on the default of a setting.
//!
//! Where the engine can be run both ways, it decides: a scenario relies on a setting if what the
//! target shows of the two runs differs. Otherwise the scenario's text decides, erring towards yes.

use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_engine::{Bytes, Db, Profile, Span, glob_matches};
use ttlsim_sim::judge::compare::Leniency;
use ttlsim_sim::model;
use ttlsim_sim::run::target::BlindSpots;
use ttlsim_sim::scenario::action::{Action, Change};
use ttlsim_sim::scenario::{ActiveExpiry, Persistence, Scenario};

use super::Override;
use crate::target::class::{CommandClass, calls, classify, is_any, listed};

/// What a server spends on a word besides its bytes, at most.
const BYTES_PER_WORD: i64 = 128;

/// A little more than a server uses with no keys.
const EMPTY_SERVER_BYTES: i64 = 2 << 20;

/// What a scenario must do for a setting to matter to it.
#[derive(Clone, Copy, Debug)]
pub enum Reliance {
    Always,
    /// Anything that the engine, which models the setting, shows a difference for.
    Modelled,
    /// Run one of these.
    Commands(&'static str),
    /// Use a quarter of the bytes that this leaves an empty server.
    Memory,
    /// Set a limit on memory, or read idle times.
    Eviction,
    /// Use a quarter of this many bytes.
    Buffers,
    /// Make a string whose length one of the two values allows and the other does not.
    StringLength,
    /// Name a database that one of the two values has and the other does not.
    Databases,
    /// Use what Redis Cluster forbids.
    Standalone,
    /// Leave a connection idle for this many seconds.
    IdleConnections,
    /// Restart from an RDB file, with another outcome than from an AOF.
    RdbLoading,
    /// Restart from an AOF.
    AofLoading,
    /// Show the encoding of a hash or a sorted set.
    Encoding,
    /// Trim a stream approximately, or read its layout.
    StreamNodes,
    /// Run `SCAN` or `RANDOMKEY` in a transaction or a script.
    NestedScans,
    /// Run the sampling cycle or, on real time, wait for a tick.
    TickRate,
    /// Run the sampling cycle.
    Sampling,
    Replicas,
}

/// How a target runs a scenario, and what it shows of it.
pub struct View<'a> {
    pub blind: &'a BlindSpots,
    pub real_time: bool,
    /// The longest that a connection which the scenario needs may go unused.
    pub idle: Span,
    /// Whether the keys are put under a prefix with a hash tag.
    pub one_slot: bool,
}

impl Reliance {
    pub fn affects_loading(self) -> bool {
        matches!(self, Self::Memory | Self::RdbLoading | Self::Encoding)
    }
}

impl Override {
    pub fn matters_to(&self, scenario: &Scenario, profile: Profile, view: &View) -> bool {
        let is_read = calls(scenario).any(|args| match args {
            [name, verb, patterns @ ..] if name.is("CONFIG") && verb.is("GET") => (patterns.iter())
                .any(|pattern| glob_matches(&pattern.to_ascii_lowercase(), self.name.as_bytes())),
            _ => false,
        });
        is_read || self.changes(scenario, &Comparison { scenario, profile, view })
    }

    fn changes(&self, scenario: &Scenario, engine: &Comparison) -> bool {
        let (setup, view) = (&scenario.setup, engine.view);
        let [value, default] = [&self.value, &self.default].map(|it| it.parse().unwrap_or(0));
        let (low, high) = (i64::min(value, default), i64::max(value, default));
        let words = || calls(scenario).flatten();
        let bytes = || words().map(|word| word.len() as i64).sum::<i64>();
        let footprint = || {
            let padding: i64 = offsets(scenario).filter(|&offset| offset < 512 << 20).sum();
            bytes() + padding + words().count() as i64 * BYTES_PER_WORD
        };
        let checks = || scenario.steps.iter().filter_map(|step| step.checks.as_deref());
        let starts = |action: &Action| matches!(action, Action::Change(Change::Start, _));
        let restarts = scenario.steps.iter().any(|step| starts(&step.action));
        let samples = !view.real_time && setup.active_expiry == ActiveExpiry::Sampled;
        let with_value =
            || engine.differs(|it| it.setup.config.push((self.name.clone(), self.value.clone())));
        match self.reliance {
            Reliance::Always => true,
            Reliance::Modelled => {
                with_value().unwrap_or_else(|| checks().any(|checks| checks.propagates.is_some()))
            }
            Reliance::Commands(names) => runs(scenario, names),
            Reliance::Memory => footprint() > (value - EMPTY_SERVER_BYTES) / 4,
            Reliance::Eviction => scenario.sets("maxmemory") || runs(scenario, "OBJECT"),
            // A percentage is of `maxmemory`, which has its own test.
            Reliance::Buffers => !self.value.ends_with('%') && footprint() > value / 4,
            Reliance::StringLength => {
                let bytes = bytes();
                let mut starts = offsets(scenario).chain([0]);
                starts.any(|start| start <= high && start.saturating_add(bytes) > low)
            }
            Reliance::Databases => {
                numbers(scenario, Arg::Db).any(|db| (low..high).contains(&db))
                    || (value < Db::COUNT.into()
                        && scripts_run(scenario, "COPY MOVE SELECT SWAPDB"))
            }
            Reliance::Standalone => {
                numbers(scenario, Arg::Db).any(|db| db != 0)
                    || runs(scenario, "MOVE SWAPDB")
                    || scripts_run(scenario, "SELECT")
                    || calls(scenario).any(sorts_by_other_keys)
                    || calls(scenario).any(hides_its_keys)
                    || (!view.one_slot && watches_across_slots(scenario))
            }
            Reliance::IdleConnections => view.idle >= Span::secs(value),
            Reliance::RdbLoading => {
                let from_aof = || engine.differs(|it| it.setup.persistence = Persistence::Aof);
                restarts && setup.persistence == Persistence::Rdb && from_aof().unwrap_or(true)
            }
            Reliance::AofLoading => {
                let loads = restarts
                    || calls(scenario).any(|args| classify(args) == CommandClass::ReplaysAof);
                loads && setup.persistence == Persistence::Aof
            }
            Reliance::Encoding => {
                with_value().unwrap_or_else(|| {
                    runs(scenario, "DEBUG MEMORY OBJECT")
                        || words().any(|word| word.starts_with(b"-0"))
                }) || runs(scenario, "HSCAN ZSCAN")
            }
            Reliance::StreamNodes => runs(scenario, "XINFO") || words().any(|word| word.is("~")),
            Reliance::NestedScans => {
                scripts_run(scenario, "RANDOMKEY SCAN")
                    || (runs(scenario, "MULTI") && runs(scenario, "RANDOMKEY SCAN"))
            }
            // Real time allows for a cycle that is early. It compares the events of a late one only
            // where a step checks them.
            Reliance::TickRate if view.real_time && value < default => {
                let checks_events = checks().any(|checks| checks.events.is_some());
                let events = view.blind.events.clone().or((!checks_events).then(String::new));
                let view = &View { blind: &BlindSpots { events, ..view.blind.clone() }, ..*view };
                (Comparison { view, ..*engine })
                    .differs(|it| it.setup.active_expiry = ActiveExpiry::Off)
                    .unwrap_or(checks_events)
            }
            Reliance::TickRate | Reliance::Sampling => samples,
            Reliance::Replicas => setup.replicas > 0,
        }
    }
}

fn is_script(args: &[Bytes]) -> bool {
    commands::is(&args[0], Flags::SCRIPT)
}

/// Whether the scenario runs one of these commands, perhaps from a script.
pub fn runs(scenario: &Scenario, names: &'static str) -> bool {
    calls(scenario).any(|args| is_any(args, names)) || scripts_run(scenario, names)
}

fn scripts_run(scenario: &Scenario, names: &'static str) -> bool {
    let words = calls(scenario).filter(|args| is_script(args)).flatten();
    let mut quoted = words.flat_map(|word| word.split(|byte| b"'\"".contains(byte)));
    quoted.any(|text| listed(names, text).is_some())
}

/// The integers that have this role in a command.
fn numbers_in(args: &[Bytes], role: Arg) -> impl Iterator<Item = i64> {
    let roles = commands::find(&args[0]).map(|command| command.roles(args)).unwrap_or_default();
    let words = roles.into_iter().zip(args).filter(move |(own, _)| *own == Some(role));
    words.filter_map(|(_, word)| str::from_utf8(word).ok()?.parse().ok())
}

fn numbers(scenario: &Scenario, role: Arg) -> impl Iterator<Item = i64> {
    calls(scenario).flat_map(move |args| numbers_in(args, role))
}

/// The offsets into strings, in bytes.
fn offsets(scenario: &Scenario) -> impl Iterator<Item = i64> {
    calls(scenario).flat_map(|args| {
        let per_byte = if is_any(args, "BITFIELD BITFIELD_RO GETBIT SETBIT") { 8 } else { 1 };
        numbers_in(args, Arg::Offset).map(move |offset| offset.max(0) / per_byte)
    })
}

fn sorts_by_other_keys(args: &[Bytes]) -> bool {
    is_any(args, "SORT SORT_RO")
        && args
            .windows(2)
            .skip(2)
            .any(|pair| pair[0].is("GET") || (pair[0].is("BY") && pair[1].contains(&b'*')))
}

/// Whether it is a script that declares no key, so that a Cluster cannot redirect it.
fn hides_its_keys(args: &[Bytes]) -> bool {
    is_script(args) && args.get(2).is_some_and(|count| count.is("0"))
}

/// A Cluster refuses a transaction that spans slots, but not one that watches a key in another slot.
/// It then overlooks that key's expiry.
fn watches_across_slots(scenario: &Scenario) -> bool {
    let mut tags = calls(scenario).flat_map(|args| {
        let places = commands::find(&args[0]).map(|command| command.keys(args));
        places.into_iter().flatten().map(|place| hash_tag(&args[place]))
    });
    runs(scenario, "WATCH") && tags.next().is_some_and(|first| tags.any(|tag| tag != first))
}

/// The part of a key that decides its slot.
fn hash_tag(key: &[u8]) -> &[u8] {
    let rest = key.splitn(2, |&byte| byte == b'{').nth(1).unwrap_or_default();
    match rest.iter().position(|&byte| byte == b'}') {
        Some(end @ 1..) => &rest[..end],
        _ => key,
    }
}

/// Runs of one scenario on the engine, compared on what a target would show of them.
struct Comparison<'a> {
    scenario: &'a Scenario,
    profile: Profile,
    view: &'a View<'a>,
}

impl Comparison<'_> {
    /// Whether a change to the scenario shows. `None` if it does not in the steps that are modelled,
    /// and some are not.
    fn differs(&self, change: impl FnOnce(&mut Scenario)) -> Option<bool> {
        let mut changed = self.scenario.clone();
        change(&mut changed);
        let other = model::predict(&changed, &self.profile.into()).transcript;
        let own = model::predict(self.scenario, &self.profile.into()).transcript;
        let differs = own.entries.len() != other.entries.len()
            || Leniency::from(self.view.blind.clone()).spots(&own, &other).next().is_some();
        (differs || own.halt.is_none()).then_some(differs)
    }
}
