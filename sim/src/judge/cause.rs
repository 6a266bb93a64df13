//! Why two runs differ.
//!
//! A difference is attributed to a row of the engine's table of behaviours only on evidence. Any
//! other is described by what differs, so that similar differences are still grouped.

use std::collections::BTreeSet;
use std::fmt;

use ttlsim_engine::{Behaviour, Reply};

use super::compare::Spot;
use super::diff::Diff;
use super::evidence::Evidence;
use super::played::{Ending, verb};
use crate::run::target::{Aspect, Observation};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    /// One side crashes at this command.
    Crash(String),
    Hang(String),
    Behaviour(Behaviour),
    /// Only one side has this command.
    Command(String),
    Unexplained(String),
}

/// A cause, as it shows in two runs.
#[derive(Clone, Debug)]
pub struct Attribution {
    pub cause: Cause,
    /// Where it first shows.
    pub spot: Spot,
    /// The side that has it, 0 or 1. What is unexplained belongs to neither.
    pub holder: Option<usize>,
}

impl Cause {
    pub fn is_defect(&self) -> bool {
        match self {
            Self::Crash(_) | Self::Hang(_) => true,
            Self::Behaviour(behaviour) => behaviour.is_defect(),
            Self::Command(_) | Self::Unexplained(_) => false,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crash(command) => write!(f, "The server crashes at `{command}`"),
            Self::Hang(command) => write!(f, "The server hangs at `{command}`"),
            Self::Behaviour(behaviour) => f.write_str(behaviour.summary()),
            Self::Command(name) => write!(f, "There is a command `{name}`"),
            Self::Unexplained(what) => f.write_str(what),
        }
    }
}

/// The causes of a diff, each once. There is at least one unless the diff is empty.
pub fn findings(diff: &Diff) -> Vec<Attribution> {
    let Diff { scenario, runs, .. } = *diff;
    let evidence = Evidence::gather(diff);
    let mut found: Vec<Attribution> = Vec::new();
    let mut note = |cause, spot, holder| {
        if found.iter().all(|finding| finding.cause != cause) {
            found.push(Attribution { cause, spot, holder });
        }
    };
    // Once a reply has differed the data may too, and what follows from that is no new cause.
    let mut diverged = false;
    for &spot in &diff.spots {
        let lacking = |side: usize| Some((side, runs[side].unknown_command(scenario, spot.step)?));
        if let Some((side, name)) = lacking(0).or_else(|| lacking(1)) {
            note(Cause::Command(name), spot, Some(1 - side));
            diverged = true;
            continue;
        }
        let rows = evidence.rows(spot, diverged);
        if rows.is_empty() && !diverged {
            note(Cause::Unexplained(describe(diff, spot)), spot, None);
        }
        for row in rows {
            note(Cause::Behaviour(row.behaviour), spot, Some(row.holder));
        }
        diverged |= spot.aspect == Aspect::Reply;
    }
    if let Some(step) = diff.parting() {
        let ended_here = |&side: &usize| runs[side].transcript.entries.len() == step;
        for side in (0..2).filter(ended_here) {
            let cause = match runs[side].halt() {
                Some(Ending::Hung) => Cause::Hang(verb(scenario, step)),
                Some(_) => Cause::Crash(verb(scenario, step)),
                None => continue,
            };
            note(cause, Spot { step, aspect: Aspect::Reply }, Some(side));
        }
    }
    found
}

/// What differs at a spot, in words that leave out keys and values.
fn describe(diff: &Diff, spot: Spot) -> String {
    let seen = diff.settled.each_ref().map(|side| &side.entries[spot.step].seen);
    let verb = verb(diff.scenario, spot.step);
    let names = |seen: &Observation| -> BTreeSet<String> {
        let name = |name: &[u8]| format!("`{}`", name.escape_ascii());
        match spot.aspect {
            Aspect::Events => seen.events.iter().map(|(_, event)| name(&event.name)).collect(),
            Aspect::Reply | Aspect::Pushes => BTreeSet::new(),
            Aspect::Propagated => {
                seen.propagated.iter().map(|(_, command)| name(&command.args[0])).collect()
            }
        }
    };
    if spot.aspect == Aspect::Reply {
        return match seen.map(|seen| matches!(seen.reply, Some(Reply::Error(_)))) {
            [true, true] => format!("`{verb}` gives different errors"),
            [false, false] => format!("`{verb}` gives different replies"),
            _ => format!("`{verb}` gives an error on one side only"),
        };
    }
    let odd: Vec<_> = names(seen[0]).symmetric_difference(&names(seen[1])).cloned().collect();
    match odd[..] {
        [] => format!("The {} of `{verb}` differ", spot.aspect.name()),
        _ => format!("The {} differ in {}", spot.aspect.name(), odd.join(", ")),
    }
}
