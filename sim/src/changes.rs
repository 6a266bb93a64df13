//! Why two targets differ on a scenario, for `matrix` and `bisect`.
//!
//! A difference is attributed to a row of the engine's table of behaviours only on evidence. Any
//! other is diagnosed as `run` would diagnose it. Either way it has a class.

mod diagnoser;
mod modelled;
pub mod trials;

use std::cell::OnceCell;

use ttlsim_engine::Behaviour;

pub use self::diagnoser::Diagnoser;
use self::diagnoser::mismatches_at;
use self::modelled::ModelledPart;
use crate::fuzz::diagnosis::{Cause, Class, control};
use crate::judge::compare::Spot;
use crate::judge::diff::Diff;
use crate::judge::evidence::Evidence;
use crate::judge::played::{Ending, verb};
use crate::model;
use crate::run::target::{Aspect, TargetError};
use crate::scenario::Scenario;

/// What a cause was traced to.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// One side crashes at this command.
    Crash(String),
    Hang(String),
    Behaviour(Behaviour),
    /// Only one side has this command, or this option of a command.
    Command(String),
    /// Nothing that was known before the diagnosis.
    Other,
}

/// A cause, as it shows in two runs.
#[derive(Clone, Debug)]
pub struct Attribution {
    pub cause: Cause,
    pub origin: Origin,
    /// Where it first shows.
    pub spot: Spot,
    /// The side that has it, 0 or 1, if the engine can tell.
    pub holder: Option<usize>,
}

impl Origin {
    pub fn is_defect(&self) -> bool {
        match self {
            Self::Crash(_) | Self::Hang(_) => true,
            Self::Behaviour(behaviour) => behaviour.is_defect(),
            Self::Command(_) | Self::Other => false,
        }
    }
}

impl Attribution {
    fn of_behaviour(behaviour: Behaviour, class: Class, spot: Spot, holder: usize) -> Self {
        let (id, summary) = (behaviour.name().to_owned(), behaviour.summary().to_owned());
        let cause = Cause { culprit: None, id, class, summary, shown: None, command: None };
        Self { cause, origin: Origin::Behaviour(behaviour), spot, holder: Some(holder) }
    }

    /// What one side lacks is of the class `expiry` if its name is about timeouts, or if it is a
    /// whole command and the step gives it a timeout.
    fn of_command(scenario: &Scenario, name: String, spot: Spot, holder: usize) -> Self {
        let call = scenario.steps[spot.step].action.call().filter(|call| call.args[0].is(&name));
        let is_timely = control::is_timely(&name)
            || call
                .is_some_and(|call| call.args.iter().skip(2).any(|it| control::is_timely(&it[..])));
        let class = if is_timely { Class::Expiry } else { Class::Unrelated };
        let id = format!("command/{}", name.replace(' ', "-"));
        let cause = Cause {
            culprit: None,
            id,
            class,
            summary: format!("There is a command `{name}`"),
            shown: None,
            command: None,
        };
        Self { cause, origin: Origin::Command(name), spot, holder: Some(holder) }
    }
}

/// The causes of a diff, each once and the gravest first. There is at least one unless the diff is
/// empty. Fails if a server that a diagnosis needs cannot be started.
pub fn attribute(diff: &Diff, diagnoser: &mut Diagnoser) -> Result<Vec<Attribution>, TargetError> {
    let Some(part) = ModelledPart::of(diff)? else {
        return attribute_rest(diff, diagnoser, Vec::new(), &[]);
    };
    let mut inner = part.diff();
    // A difference that the whole does not have is due to the steps that were left out.
    inner.spots.retain(|&spot| diff.spots.binary_search(&part.in_whole(spot)).is_ok());
    let mut found = attribute_rest(&inner, diagnoser, Vec::new(), &[])?;
    found.iter_mut().for_each(|one| one.spot = part.in_whole(one.spot));
    let known = Vec::from_iter(inner.spots.iter().map(|&spot| part.in_whole(spot)));
    attribute_rest(diff, diagnoser, found, &known)
}

/// Adds to the causes that have been `found`, which account for the `known` spots.
fn attribute_rest(
    diff: &Diff,
    diagnoser: &mut Diagnoser,
    mut found: Vec<Attribution>,
    known: &[Spot],
) -> Result<Vec<Attribution>, TargetError> {
    let Diff { scenario, runs, .. } = *diff;
    let evidence = Evidence::gather(diff);
    let modelled = [(); 2].map(|()| OnceCell::new());
    let modelled = |side: usize| {
        let explain = || model::explain(scenario, &runs[side].profiles, &runs[side].transcript);
        &modelled[side].get_or_init(explain).transcript
    };
    // The steps whose replies have differed in more than form, after which the data may differ too.
    let mut diverged = Vec::new();
    for &spot in &diff.spots {
        let lacking = |side: usize| Some((side, runs[side].unknown_command(scenario, spot.step)?));
        if let Some((side, name)) = lacking(0).or_else(|| lacking(1)) {
            note(&mut found, Attribution::of_command(scenario, name, spot, 1 - side));
            diverged.push(spot.step);
            continue;
        }
        let between = mismatches_at(scenario, diff.settled.each_ref().map(|it| &**it), spot);
        let is_form = between.iter().all(|one| one.symptom.is_cosmetic);
        if known.binary_search(&spot).is_ok() {
            diverged.extend((spot.aspect == Aspect::Reply && !is_form).then_some(spot.step));
            continue;
        }
        let rows = evidence.rows(spot, !diverged.is_empty());
        for row in &rows {
            // What a behaviour does to later replies follows from the first that it changed.
            let origin = Origin::Behaviour(row.behaviour);
            let is_of_reply = |class| matches!(class, Class::Expiry | Class::Unrelated);
            if found.iter().any(|one| one.origin == origin && is_of_reply(one.cause.class)) {
                continue;
            }
            let class =
                diagnoser.class_on_engine(diff, row.behaviour, &evidence.profiles, &between);
            note(&mut found, Attribution::of_behaviour(row.behaviour, class, spot, row.holder));
        }
        let mut is_explained = !rows.is_empty();
        for side in (0..2).filter(|_| rows.is_empty()) {
            let own = mismatches_at(scenario, [modelled(side), &runs[side].transcript], spot);
            // Effects are left out where the step's reply is already wrong.
            if !own.is_empty() && diverged.last() == Some(&spot.step) {
                is_explained = true;
                continue;
            }
            for mismatch in own {
                is_explained |= is_form || !mismatch.symptom.is_cosmetic;
                let cause = diagnoser.against_engine(scenario, runs[side], &mismatch)?;
                note(
                    &mut found,
                    Attribution { cause, origin: Origin::Other, spot, holder: Some(side) },
                );
            }
        }
        let is_consequence = diverged.last() == Some(&spot.step)
            || (!diverged.is_empty() && evidence.reproduces(spot));
        if !is_explained && !is_consequence {
            for cause in diagnoser.between(diff, spot, &diverged)? {
                note(&mut found, Attribution { cause, origin: Origin::Other, spot, holder: None });
            }
        }
        if spot.aspect == Aspect::Reply && !is_form {
            diverged.push(spot.step);
        }
    }
    endings(scenario, diff).for_each(|ending| note(&mut found, ending));
    found.sort_by_key(|one| one.cause.class);
    Ok(found)
}

/// Of the classes that one behaviour shows, the one for which this is least is its own. A behaviour
/// that changes a reply is not of the class `effects`, whatever else it changes.
pub fn precedence(class: Class) -> (bool, Class) {
    (matches!(class, Class::Effects | Class::Form), class)
}

fn note(found: &mut Vec<Attribution>, new: Attribution) {
    match found.iter_mut().find(|old| old.cause.id == new.cause.id) {
        Some(old) if precedence(new.cause.class) < precedence(old.cause.class) => *old = new,
        Some(_) => {}
        None => found.push(new),
    }
}

/// Why a run ended before the other did, or not in the same way.
fn endings(scenario: &Scenario, diff: &Diff) -> impl Iterator<Item = Attribution> {
    let parting = diff.parting();
    (0..2).filter_map(move |side| {
        let run = diff.runs[side];
        let step = parting.filter(|&step| step == run.transcript.entries.len())?;
        let spot = Spot { step, aspect: Aspect::Reply };
        let origin = match run.halt()? {
            Ending::UnknownCommand(name) => {
                return Some(Attribution::of_command(scenario, name, spot, 1 - side));
            }
            Ending::Hung => Origin::Hang(verb(scenario, step)),
            _ => Origin::Crash(verb(scenario, step)),
        };
        Some(Attribution {
            cause: diagnoser::of_halt(scenario, run)?,
            origin,
            spot,
            holder: Some(side),
        })
    })
}
