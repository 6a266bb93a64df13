//! Why two runs differ.
//!
//! A difference is put down to a row of the engine's table of behaviours only on evidence: the
//! engine reproduces both sides at that spot, and no longer does once that one row is switched.
//! What a server says it is merely decides where the engine starts. Any other difference is
//! described by what differs, so that like ones still fall together.

use std::collections::BTreeSet;
use std::fmt;

use ttlsim_engine::{Behaviour, Profile, Reply};
use ttlsim_sim::check::Aspect;
use ttlsim_sim::model::{self, Profiles};
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::target::Observation;
use ttlsim_sim::transcript::Transcript;

use super::contrast::{Contrast, Spot, spots};
use super::outcome::{Kind, Run, verb};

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
pub struct Finding {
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

/// The causes of a contrast, each once. There is at least one unless the contrast is empty.
pub fn findings(contrast: &Contrast) -> Vec<Finding> {
    let Contrast { scenario, runs, .. } = *contrast;
    let evidence = Evidence::gather(scenario, runs);
    let mut found: Vec<Finding> = Vec::new();
    let mut note = |cause, spot, holder| {
        if found.iter().all(|finding| finding.cause != cause) {
            found.push(Finding { cause, spot, holder });
        }
    };
    // Once a reply has differed the data may too, and what follows from that is no new cause.
    let mut diverged = false;
    for &spot in &contrast.spots {
        let lacking = |side: usize| Some((side, runs[side].unknown_command(scenario, spot.step)?));
        if let Some((side, name)) = lacking(0).or_else(|| lacking(1)) {
            note(Cause::Command(name), spot, Some(1 - side));
            diverged = true;
            continue;
        }
        let rows = evidence.rows(spot, diverged);
        if rows.is_empty() && !diverged {
            note(Cause::Unexplained(describe(contrast, spot)), spot, None);
        }
        for row in rows {
            note(Cause::Behaviour(row.behaviour), spot, Some(row.holder));
        }
        diverged |= spot.aspect == Aspect::Reply;
    }
    if let Some(step) = contrast.parting() {
        let ended_here = |&side: &usize| runs[side].transcript.entries.len() == step;
        for side in (0..2).filter(ended_here) {
            let cause = match runs[side].halt() {
                Some(Kind::Hung) => Cause::Hang(verb(scenario, step)),
                Some(_) => Cause::Crash(verb(scenario, step)),
                None => continue,
            };
            note(cause, Spot { step, aspect: Aspect::Reply }, Some(side));
        }
    }
    found
}

/// The engine's account of one run.
struct Account {
    profiles: Profiles,
    transcript: Transcript,
}

impl Account {
    fn under(profiles: Profiles, scenario: &Scenario, run: &Run) -> Self {
        let transcript = model::explain(scenario, &profiles, &run.transcript).transcript;
        Self { profiles, transcript }
    }

    fn switching(&self, behaviour: Behaviour, scenario: &Scenario, run: &Run) -> Self {
        let Profiles { default, nodes } = &self.profiles;
        let nodes = nodes.iter().map(|&(id, profile)| (id, profile.toggled(behaviour))).collect();
        Self::under(Profiles { default: default.toggled(behaviour), nodes }, scenario, run)
    }

    /// Starts from what the target claims, and switches each row that only brings it closer.
    fn closest(scenario: &Scenario, run: &Run) -> Self {
        let misses =
            |account: &Self| spots(&account.transcript, &run.transcript, &[&run.leniency.blind]);
        let mut best = Self::under(run.profiles.clone(), scenario, run);
        let mut missed = misses(&best);
        for &behaviour in Behaviour::ALL {
            if missed.is_empty() {
                break;
            }
            // The ways of Redis 2 would fit a modern server's fault by coincidence only.
            if Profile::all().all(|one| one.is_historic() || !one.has(behaviour)) {
                continue;
            }
            let other = best.switching(behaviour, scenario, run);
            let left = misses(&other);
            let was_missed = |spot: &Spot| !spot.agrees(&best.transcript, &run.transcript);
            if left.len() < missed.len()
                && left.iter().all(was_missed)
                && other.transcript.entries.len() >= best.transcript.entries.len()
            {
                (best, missed) = (other, left);
            }
        }
        best
    }
}

/// A behaviour that one side has and the other has not.
struct Row {
    behaviour: Behaviour,
    holder: usize,
    /// Each side's account with this row switched, if that changes it.
    switched: [Option<Transcript>; 2],
}

struct Evidence<'a> {
    runs: [&'a Run; 2],
    accounts: [Account; 2],
    rows: Vec<Row>,
}

impl<'a> Evidence<'a> {
    fn gather(scenario: &Scenario, runs: [&'a Run; 2]) -> Self {
        let accounts = runs.map(|run| Account::closest(scenario, run));
        let row = |&behaviour: &Behaviour| {
            let has = accounts.each_ref().map(|account| account.profiles.default.has(behaviour));
            let switched = |side: usize| {
                let other = accounts[side].switching(behaviour, scenario, runs[side]).transcript;
                (other != accounts[side].transcript).then_some(other)
            };
            let holder = usize::from(has[1]);
            (has[0] != has[1]).then(|| Row { behaviour, holder, switched: [0, 1].map(switched) })
        };
        let rows = Behaviour::ALL.iter().filter_map(row).collect();
        Self { runs, accounts, rows }
    }

    /// The rows that decide a spot on both sides. Failing those, and unless an earlier difference
    /// may account for it, the rows that decide it on one side: those act only together.
    fn rows(&self, spot: Spot, diverged: bool) -> Vec<&Row> {
        let real = |side: usize| &self.runs[side].transcript;
        if !(0..2).all(|side| spot.agrees(&self.accounts[side].transcript, real(side))) {
            return Vec::new();
        }
        let sides_decided = |row: &Row| {
            let decides = |&side: &usize| {
                row.switched[side].as_ref().is_some_and(|other| !spot.agrees(other, real(side)))
            };
            (0..2).filter(decides).count()
        };
        let deciding = |sides| self.rows.iter().filter(|row| sides_decided(row) == sides).collect();
        let on_both: Vec<_> = deciding(2);
        if on_both.is_empty() && !diverged { deciding(1) } else { on_both }
    }
}

/// What differs at a spot, in words that leave out keys and values.
fn describe(contrast: &Contrast, spot: Spot) -> String {
    let seen = contrast.settled.each_ref().map(|side| &side.entries[spot.step].seen);
    let verb = verb(contrast.scenario, spot.step);
    let names = |seen: &Observation| -> BTreeSet<String> {
        let name = |name: &[u8]| format!("`{}`", name.escape_ascii());
        match spot.aspect {
            Aspect::Events => seen.events.iter().map(|(_, event)| name(&event.name)).collect(),
            _ => seen.propagated.iter().map(|(_, command)| name(&command.args[0])).collect(),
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
