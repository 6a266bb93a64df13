//! The clock by which a program keeps deadlines, and the scenarios that this rules out.

use std::sync::Mutex;

use ttlsim_engine::{Bytes, Span, UnixMs};
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::action::{Action, Change};
use ttlsim_sim::scenario::{Persistence, Scenario};

use super::Reclaiming;
use super::clock::Hold;
use crate::target::Program;
use crate::target::class::{self, CommandClass, is_any};

/// Programs count monotonic time in 64 bits of nanoseconds, which last for 292 years. A scenario
/// may take this much of that, and a server that has used `OLD_AGE` is replaced.
const LONGEST_SCENARIO: Span = Span::secs(250 * YEAR_SECS);
pub const OLD_AGE: Span = Span::secs(5 * YEAR_SECS);
const YEAR_SECS: i64 = 365 * 86_400;

/// The commands and options that take or give a reading of the wall clock.
const ABSOLUTE: &str = "EXPIREAT PEXPIREAT EXPIRETIME PEXPIRETIME HEXPIREAT HPEXPIREAT HEXPIRETIME \
                        HPEXPIRETIME EXAT PXAT ABSTTL TIME LASTSAVE XADD";

/// Whether a timeout of this many digits overflows can depend on the clock's reading.
const DIGITS_NEAR_OVERFLOW: usize = 15;

/// How a program keeps time, and so what ttlsim does with its clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timekeeping {
    /// It keeps deadlines by the wall clock, and a tick drives its cron. Both clocks are held.
    Cron(Hold, Reclaiming),
    /// It keeps deadlines by the wall clock, which is held. The monotonic clock runs.
    Wall(Hold),
    /// It keeps deadlines by the monotonic clock. Both clocks are held, and move together.
    Monotonic(Hold),
    /// A command moves its own clock. If `TIME` follows that, it reads `origin` at the start.
    Commanded { origin: Option<UnixMs> },
}

/// The result of each program's latest trial, so that later starts need none.
static FOUND: Mutex<Vec<(Program, Timekeeping)>> = Mutex::new(Vec::new());

impl Timekeeping {
    /// What was found for a program that has been started.
    pub fn of(program: &Program) -> Option<Self> {
        FOUND.lock().unwrap().iter().find(|found| found.0 == *program).map(|found| found.1)
    }

    pub(super) fn record(self, program: &Program) {
        let mut found = FOUND.lock().unwrap();
        found.retain(|found| found.0 != *program);
        found.push((program.clone(), self));
    }

    pub(super) fn hold(self) -> Option<Hold> {
        match self {
            Self::Cron(hold, _) | Self::Wall(hold) | Self::Monotonic(hold) => Some(hold),
            Self::Commanded { .. } => None,
        }
    }

    /// What to tell the user, unless the server keeps time as Redis does.
    pub fn note(self) -> Option<String> {
        let held = if self.hold() == Some(Hold::Traced) { "held by tracing" } else { "held" };
        let clock = match self {
            Self::Cron(..) => return None,
            Self::Wall(_) => {
                format!("the wall clock, which is {held}; its timers run on real time")
            }
            Self::Monotonic(_) => format!("the monotonic clock; both clocks are {held}"),
            Self::Commanded { .. } => "a clock of its own, which `advance` moves".to_owned(),
        };
        Some(format!("the server keeps deadlines by {clock}"))
    }

    /// Whether the scenario needs a new server, because a used one's clock cannot be moved back.
    pub(crate) fn needs_new_server(self, scenario: &Scenario) -> bool {
        matches!(self, Self::Commanded { .. }) && uses_absolute_time(scenario)
    }

    /// Why the scenario cannot be judged on such a clock.
    pub(crate) fn limit(self, scenario: &Scenario) -> Option<Limit> {
        let setup = &scenario.setup;
        let has = |test: fn(&Action) -> bool| scenario.steps.iter().any(|step| test(&step.action));
        let restarts = has(|action| matches!(action, Action::Change(Change::Start, _)));
        let hands_over = setup.replicas > 0 || (restarts && setup.persistence != Persistence::None);
        let lacking = match self {
            Self::Cron(..) => return None,
            Self::Wall(_) => None,
            Self::Monotonic(_) => [
                (has(|action| matches!(action, Action::Jump { .. })), "a jump of the wall clock"),
                // That clock must run while a server saves, loads or links, so deadlines drift.
                (hands_over, "restarts and replicas"),
                (scenario.total_wait() > LONGEST_SCENARIO, "a wait of centuries"),
            ]
            .into_iter()
            .find_map(|(applies, what)| applies.then_some(Limit::MonotonicClock(what))),
            Self::Commanded { origin } => [
                (
                    has(|action| matches!(action, Action::Jump { by, .. } if *by < Span::ZERO)),
                    "moving back",
                ),
                (scenario.timed_step().is_some(), "time passing inside a command"),
                (hands_over || restarts, "restarts and replicas"),
                (scenario.total_wait() > LONGEST_SCENARIO, "a wait of centuries"),
                (
                    origin.is_none_or(|origin| origin > setup.clock)
                        && uses_absolute_time(scenario),
                    "absolute times",
                ),
            ]
            .into_iter()
            .find_map(|(applies, what)| applies.then_some(Limit::CommandedClock(what))),
        };
        lacking.or_else(|| blocking_limit(scenario))
    }
}

/// Whether a reply could depend on the clock's reading, erring towards yes. Scripts are searched too.
fn uses_absolute_time(scenario: &Scenario) -> bool {
    let arguments = class::calls(scenario).flatten();
    let mut words = arguments.flat_map(|arg| arg.split(|byte| !byte.is_ascii_alphanumeric()));
    words.any(|word| {
        ABSOLUTE.split_whitespace().any(|name| word.eq_ignore_ascii_case(name.as_bytes()))
            || (word.len() >= DIGITS_NEAR_OVERFLOW && word.iter().all(u8::is_ascii_digit))
    })
}

/// Unless ticks drive a server, nothing shows when it has timed out or woken a blocked client.
fn blocking_limit(scenario: &Scenario) -> Option<Limit> {
    let calls: Vec<_> = scenario.steps.iter().filter_map(|step| step.action.call()).collect();
    if calls.iter().any(|call| blocking_timeout(&call.args) > Some(0.0)) {
        return Some(Limit::RealTimer);
    }
    let first = calls.iter().position(|call| blocking_timeout(&call.args) == Some(0.0))?;
    let has_waker = calls[first..].iter().any(|call| call.client != calls[first].client);
    has_waker.then_some(Limit::UndrivenWakeUp)
}

/// The timeout of a blocking command. Zero stands for none.
fn blocking_timeout(args: &[Bytes]) -> Option<f64> {
    if class::classify(args) != CommandClass::MayBlock {
        return None;
    }
    let timeout = if is_any(args, "BLMPOP BZMPOP") {
        args.get(1)
    } else if is_any(args, "XREAD XREADGROUP") {
        args.iter().skip_while(|word| !word.is("BLOCK")).nth(1)
    } else {
        args.last()
    };
    str::from_utf8(timeout?).ok()?.parse().ok()
}
