//! A race: what it does, in a sentence, and the shortest scenario that shows it.

use std::collections::BTreeSet;

use ttlsim_engine::Bytes;
use ttlsim_engine::commands::find_real;
use ttlsim_sim::fuzz::shrink::Shrinker;
use ttlsim_sim::judge::check;
use ttlsim_sim::judge::compare::Leniency;
use ttlsim_sim::run::runner;
use ttlsim_sim::run::target::Target;
use ttlsim_sim::scenario::action::{Call, NodeId};
use ttlsim_sim::scenario::{Line, Scenario, write};

use super::item::Item;
use crate::output::files::comment;

/// Shrinking ends when it has played this many steps.
const BUDGET: usize = 500_000;

/// No more of a scenario's last steps are printed.
const LONGEST_STORY: usize = 20;

pub enum Harm {
    /// An item is left without a timeout. The pattern is that of the item which the undisturbed run has in its place.
    Permanent { item: Item, pattern: Item },
    /// A command has changed the rival's lock.
    Lock { lock: Item, pattern: Item, by: String, deed: &'static str },
    /// One of the user's checks does not hold.
    Breach { place: String, action: String, expected: String, actual: String },
}

impl Harm {
    pub fn item(&self) -> Option<&Item> {
        match self {
            Self::Permanent { item, .. } | Self::Lock { lock: item, .. } => Some(item),
            Self::Breach { .. } => None,
        }
    }
}

pub struct Finding {
    /// The same for findings that are likely to be one mistake.
    pub kind: (String, bool),
    /// The words of its file's name.
    pub name: String,
    pub sentence: String,
    pub key: Option<Bytes>,
    /// Its checks hold if the race happens. Each step's line is its place, counted from 1.
    scenario: Scenario,
    /// The lines of the steps that shrinking must keep.
    essential: BTreeSet<Line>,
}

pub struct Report {
    pub file: String,
    /// The scenario's steps with their replies.
    pub story: Vec<String>,
}

impl Finding {
    /// `essential` has the places of the steps without which the scenario would tell another story.
    pub fn new(
        harm: &Harm,
        is_death: bool,
        cause: &str,
        mut scenario: Scenario,
        essential: Vec<usize>,
    ) -> Self {
        let (name, effect) = match harm {
            Harm::Permanent { item, pattern } => {
                let subject = if cause.starts_with(&item.to_string()) {
                    "it".to_owned()
                } else {
                    item.to_string()
                };
                (format!("{pattern} never expires"), format!("{subject} is left without a timeout"))
            }
            Harm::Lock { pattern, by, deed, .. } => {
                (format!("{by} {deed} rival {pattern}"), format!("{by} {deed} the rival's lock"))
            }
            Harm::Breach { place, action, expected, actual } => (
                format!("check {place}"),
                format!("the check at {place} fails: `{action}` gives {actual}, not {expected}"),
            ),
        };
        scenario.steps.iter_mut().zip(1..).for_each(|(step, line)| step.line = line);
        scenario.description = format!("If {cause}, {effect}.");
        Self {
            name: if is_death { format!("death {name}") } else { name.clone() },
            kind: (name, is_death),
            sentence: scenario.description.clone(),
            key: harm.item().map(|item| item.key.clone()),
            scenario,
            essential: essential.into_iter().map(|place| place as Line + 1).collect(),
        }
    }

    /// The scenario without the commands on other keys, which in a long run are nearly all.
    fn focused(&self) -> Scenario {
        let is_elsewhere = |call: &Call| {
            let has_keys = find_real(&call.args[0])
                .is_some_and(|command| !command.keys(&call.args).is_empty());
            has_keys && self.key.as_ref().is_some_and(|key| !call.args.contains(key))
        };
        let mut scenario = self.scenario.clone();
        scenario.steps.retain(|step| {
            self.essential.contains(&step.line) || !step.action.call().is_some_and(is_elsewhere)
        });
        scenario
    }

    pub fn report(&self, target: &mut dyn Target) -> Report {
        let (profile, mut played) = (target.profile(NodeId::PRIMARY), 0);
        let mut shows_race = |scenario: &Scenario| {
            let kept = scenario.steps.iter().filter(|step| self.essential.contains(&step.line));
            if kept.count() < self.essential.len() || scenario.setup != self.scenario.setup {
                return Some(false);
            }
            let transcript = runner::run(scenario, target);
            played += scenario.steps.len();
            let holds = transcript.halt.is_none()
                && check::unmet(scenario, &transcript, &Leniency::default()).is_empty();
            (played <= BUDGET + 2 * self.scenario.steps.len()).then_some(holds)
        };
        let start = [self.focused(), self.scenario.clone()]
            .into_iter()
            .find(|one| shows_race(one) == Some(true));
        let (scenario, remark) = match start {
            Some(start) => (
                Shrinker::of_steps(profile, start).minimise(shows_race),
                "Found by ttlsim explore. The checks state what the race leaves, so this passes where it can happen.",
            ),
            _ => (
                self.scenario.clone(),
                "Found by ttlsim explore. A replay went otherwise than the run, so this is not shrunk.",
            ),
        };
        let transcript = runner::run(&scenario, target);
        let first = transcript.entries.len().saturating_sub(LONGEST_STORY);
        let line =
            |step| transcript.block(&scenario, step).lines().next().unwrap_or_default().to_owned();
        let story = (first > 0)
            .then(|| "...".to_owned())
            .into_iter()
            .chain((first..transcript.entries.len()).map(line));
        Report { file: comment(remark) + &write::scenario(&scenario), story: story.collect() }
    }
}
