//! From differences to their causes, for `run` and `fuzz` alike.
//!
//! A difference in form, a crash and a hang are named at once. Any other is shrunk on the server, and
//! then `blame` looks for an earlier step that left the wrong data behind. Last comes the [`control`]
//! experiment, which tells whether a timeout is involved. Differences that end with the same
//! [`Cause::id`] are one cause.

mod blame;
mod cause;
pub mod control;
#[cfg(test)]
mod tests;
mod timed;

use std::collections::HashSet;

use ttlsim_engine::Profile;

pub use self::cause::{Cause, Class};
use super::finding::Finding;
use super::oracle::Mismatch;
use super::shrink::Shrinker;
use super::symptom::{Sign, Symptom, is_witness, last_write};
use crate::judge::compare::{Difference, Leniency, Value};
use crate::judge::{Failure, Verdict, check};
use crate::model;
use crate::run::target::Aspect;
use crate::scenario::action::{Action, Change};
use crate::scenario::wrapper::unwrapped;
use crate::scenario::{Scenario, Step};
use crate::suite::Case;

/// The work that shrinking one difference may take, in steps run. It is a count and not a time, so
/// that a cause has the same name on a busy machine.
const BUDGET: usize = 20_000;

/// A long scenario also gets this many times its own length.
const RUNS_AT_FULL_LENGTH: usize = 30;

/// What starting a run, and starting a server, count for in that budget.
const COST_OF_A_RUN: usize = 20;
const COST_OF_A_START: usize = 1500;

/// Runs a scenario on the server, and gives every difference from the oracle.
pub type Trial<'t> = &'t mut dyn FnMut(&Scenario) -> Vec<Mismatch>;

pub struct Diagnosis<'t> {
    /// What the server is held to.
    pub profile: Profile,
    /// Only a held clock gives the same answer twice, which shrinking and blame need.
    pub is_held: bool,
    pub trial: Trial<'t>,
}

impl Diagnosis<'_> {
    /// The cause of every failure of a case, each once.
    pub fn of_case(&mut self, case: &Case, verdict: &Verdict) -> Vec<Cause> {
        let (scenario, mut seen) = (&case.scenario, HashSet::new());
        let mismatches = Mismatch::all_in(scenario, verdict);
        let (mut causes, own) = (Vec::new(), Cause::of_case(case, &verdict.transcript));
        for mismatch in &mismatches {
            if seen.insert(mismatch.key(scenario)) {
                causes.push(
                    self.of_mismatch(scenario, mismatch).unwrap_or_else(|| own(mismatch.spot())),
                );
            }
        }
        causes.extend(unexplained(case, verdict, &mismatches));
        causes.sort_by(|a, b| a.id.cmp(&b.id));
        causes.dedup_by(|a, b| a.id == b.id);
        causes
    }

    /// The cause of one difference, unless it does not show in the scenario's bare steps.
    pub fn of_mismatch(&mut self, scenario: &Scenario, mismatch: &Mismatch) -> Option<Cause> {
        let mut found = Shown::new(scenario, mismatch.clone());
        if mismatch.symptom.is_halt() {
            return Some(Cause::of_halt(found));
        } else if mismatch.symptom.is_cosmetic {
            return Some(Cause::of_form(found));
        } else if found.scenario.timed_step().is_some() {
            return if self.is_held { self.of_timed(found) } else { Cause::of_time_inside(found) };
        }
        let mut writer = None;
        if self.is_held {
            found = self
                .without_chance(&found)
                .or_else(|| self.recurs(&found.scenario, &mismatch.symptom))?;
            let is_minimal;
            (found, is_minimal) = self.shrunk(found);
            match blame::find(self, &found, is_minimal) {
                // That reply may in its turn come of damage that is earlier still.
                Some(blame::Blame::Reply(earlier)) => {
                    if earlier.scenario.steps.len() < found.scenario.steps.len()
                        && let Some(cause) = self.of_mismatch(&earlier.scenario, &earlier.mismatch)
                    {
                        return Some(cause);
                    }
                    found = earlier;
                }
                Some(blame::Blame::Damage(damage, shown)) => {
                    let class = self.class_of(&shown);
                    // Damage that needs no timeout can still do harm that does, and that is graver.
                    if class == Class::Expiry || self.survives_control(&found) != Some(false) {
                        return Some(Cause::of_damage(class, &damage, shown));
                    }
                    writer = Some(damage.culprit);
                }
                None => {}
            }
        } else if is_witness(&mismatch.symptom) {
            writer = last_write(scenario, mismatch.step);
        }
        Some(Cause::of_symptom(self.class_of(&found), writer, found))
    }

    /// A smaller example of a cause that was named without shrinking. A hang is left as it is, since
    /// each run of it costs a timeout.
    pub fn shrink_example(&mut self, cause: &mut Cause) {
        if let Some(shown) = cause.shown.as_mut().filter(|_| self.is_held)
            && (matches!(cause.class, Class::Crash | Class::Form)
                || shown.scenario.timed_step().is_some())
            && shown.mismatch.symptom.sign != Sign::Hang
        {
            (*shown, _) = self.shrunk(shown.clone());
        }
    }

    /// Wrong data shows in a random pick only now and then. This gives the difference that shows at the
    /// same step when every such command lists all that it could pick, if one does.
    fn without_chance(&mut self, found: &Shown) -> Option<Shown> {
        if !matches!(found.mismatch.symptom.subject, "RANDOMKEY" | "HRANDFIELD") {
            return None;
        }
        let mut steady = found.scenario.clone();
        for step in steady.steps.iter_mut().filter(|step| step.saved.is_empty()) {
            let Action::Call(call) = &mut step.action else { continue };
            match unwrapped(&call.args) {
                [name] if name.is("RANDOMKEY") => call.args = vec!["KEYS".into(), "*".into()],
                [name, key, ..] if name.is("HRANDFIELD") => {
                    call.args = vec!["HKEYS".into(), key.clone()]
                }
                _ => {}
            }
        }
        let step = found.mismatch.step;
        let is_wrong = |one: &Mismatch| {
            let is_listing = matches!(one.symptom.subject, "KEYS" | "HKEYS");
            one.step == step && is_listing && !one.symptom.is_cosmetic && !one.symptom.is_halt()
        };
        let wrong = (self.trial)(&steady).into_iter().find(is_wrong)?;
        Some(Shown::new(&steady, wrong))
    }

    fn recurs(&mut self, scenario: &Scenario, symptom: &Symptom) -> Option<Shown> {
        let mut mismatches = (self.trial)(scenario).into_iter();
        let same = mismatches.rfind(|found| symptom.persists_as(&found.symptom))?;
        Some(Shown::new(scenario, same))
    }

    /// Removes steps for as long as the symptom stays. Also says whether that ended within the budget,
    /// so that every step left is needed.
    fn shrunk(&mut self, mut best: Shown) -> (Shown, bool) {
        let (symptom, mut spent) = (best.mismatch.symptom.clone(), 0);
        let budget = BUDGET + RUNS_AT_FULL_LENGTH * best.scenario.steps.len();
        // Some servers show that a client is blocked only by a long silence.
        let profile = self.profile;
        let ends_blocked =
            |it: &Scenario| model::steps_before_waits(it, profile, it.steps.len()) < it.steps.len();
        let may_end_blocked = ends_blocked(&best.scenario);
        Shrinker::of_steps(self.profile, best.scenario.clone()).minimise(|candidate| {
            let is_start = |step: &&Step| matches!(step.action, Action::Change(Change::Start, _));
            // `run` fails a step that has nothing to save, so such an example would fail everywhere.
            let saves_nothing = candidate.steps.iter().any(|step| !step.save.is_empty()) && {
                let run = model::predict(candidate, &self.profile.into()).transcript;
                !check::unmet(candidate, &run, &Leniency::default()).is_empty()
            };
            let is_unfit = saves_nothing || (!may_end_blocked && ends_blocked(candidate));
            let recurred = if is_unfit { None } else { self.recurs(candidate, &symptom) };
            let starts = candidate.steps.iter().filter(is_start).count()
                + usize::from(recurred.is_some() && symptom.is_halt());
            spent += COST_OF_A_RUN + candidate.steps.len() + starts * COST_OF_A_START;
            let fails = recurred.map(|smaller| best = smaller).is_some();
            (spent < budget).then_some(fails)
        });
        (best, spent < budget)
    }

    fn class_of(&mut self, shown: &Shown) -> Class {
        match shown.mismatch.spot().aspect {
            Aspect::Reply if self.survives_control(shown) == Some(true) => Class::Unrelated,
            // Loading a script runs no command, whatever its text mentions.
            Aspect::Reply if matches!(shown.mismatch.symptom.subject, "SCRIPT" | "FUNCTION") => {
                Class::Unrelated
            }
            // Past the model there is no control, and only the words tell whether time is involved.
            Aspect::Reply if control::first_about_time(&shown.scenario).is_none() => {
                Class::Unrelated
            }
            Aspect::Reply => Class::Expiry,
            _ => Class::Effects,
        }
    }

    /// Whether a wrong reply stays with no timeouts, if the step means anything without them.
    fn survives_control(&mut self, Shown { scenario, mismatch }: &Shown) -> Option<bool> {
        let is_reply = mismatch.spot().aspect == Aspect::Reply;
        let control = control::without_timeouts(scenario, self.profile, mismatch.symptom.subject);
        let control = control.filter(|_| is_reply)?;
        // A key that is wrongly there, or wrongly gone, has another `PTTL` when it is permanent.
        let is_like = |one: &Mismatch| {
            let has_a_side_alike =
                || one.sides().iter().zip(&mismatch.sides()).any(|(a, b)| a == b);
            control.deciding_steps(one.step) == control.steps.len()
                && !one.symptom.is_cosmetic
                && (mismatch.symptom.persists_as(&one.symptom)
                    || (one.symptom.subject.ends_with("PTTL") && has_a_side_alike()))
        };
        Some(control == *scenario || (self.trial)(&control).iter().any(is_like))
    }
}

/// A difference, and a scenario with no checks whose last step shows it, unless that step may block.
#[derive(Clone, Debug)]
pub struct Shown {
    pub scenario: Scenario,
    pub mismatch: Mismatch,
}

impl Shown {
    fn new(scenario: &Scenario, mismatch: Mismatch) -> Self {
        let bare = |step: &Step| Step { checks: None, line: 0, ..step.clone() };
        let steps =
            scenario.steps.iter().take(scenario.deciding_steps(mismatch.step)).map(bare).collect();
        let setup = scenario.setup.clone();
        let scenario = Scenario { setup, steps, errors_allowed: true, ..Scenario::default() };
        Self { scenario, mismatch }
    }

    /// The scenario with the oracle's answer as the check of its last step, so that `run` fails it.
    pub fn with_check(&self) -> Scenario {
        Finding::new(0, self.scenario.clone(), self.mismatch.clone(), Vec::new()).scenario
    }
}

impl Mismatch {
    /// Differences of one scenario that have the same key need only one diagnosis.
    pub fn key(&self, scenario: &Scenario) -> (Symptom, Option<&'static str>) {
        let writer = is_witness(&self.symptom).then(|| last_write(scenario, self.step));
        (self.symptom.clone(), writer.flatten())
    }

    /// Every difference in a verdict that has values on both sides, and its crash or hang. Effects
    /// are left out where the step's reply is already wrong.
    pub fn all_in(scenario: &Scenario, verdict: &Verdict) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for difference in differences(verdict) {
            let step = difference.spot.step;
            let is_wrong =
                |one: &Self| one.spot().aspect == Aspect::Reply && !one.symptom.is_cosmetic;
            let Some(actual) = verdict.transcript.entries.get(step) else { continue };
            if all.iter().rev().take_while(|one| one.step == step).any(is_wrong) {
                continue;
            }
            let mut expected = actual.clone();
            match difference.expected.clone() {
                Value::Reply(reply) => expected.seen.reply = reply,
                Value::Events(events) => expected.seen.events = events,
                Value::Propagated(stream) => expected.seen.propagated = stream,
                Value::Pushes(pushes) => expected.seen.pushes = pushes,
                Value::Lines(_) => continue,
            }
            all.extend(Symptom::all_of(scenario, difference).into_iter().map(|symptom| Self {
                step,
                symptom,
                expected: Some(expected.clone()),
                actual: Some(actual.clone()),
                halt: None,
                derails: false,
            }));
        }
        if let Some(halt) = verdict.transcript.halt.as_ref().filter(|halt| halt.is_crash())
            && let Some(last) = scenario.steps.len().checked_sub(1)
        {
            let step = verdict.transcript.entries.len().min(last);
            let mut halted = Self::of_halt(scenario, step, "the server", halt, None);
            if verdict.transcript.entries.len() > last {
                halted.symptom.subject = cause::CLEANUP;
            }
            all.push(halted);
        }
        all
    }
}

fn differences(verdict: &Verdict) -> impl Iterator<Item = &Difference> {
    verdict.failures.iter().flat_map(|failure| match failure {
        Failure::Transcript { differences, .. } => &differences[..],
        _ => &[],
    })
}

/// The failures that no difference from the engine accounts for: past the model, against a snapshot's
/// text, or of a check that the engine fails too. They are causes of this case alone.
fn unexplained(case: &Case, verdict: &Verdict, mismatches: &[Mismatch]) -> Vec<Cause> {
    let (scenario, transcript) = (&case.scenario, &verdict.transcript);
    let predicted = model::predict(scenario, &verdict.profile.into()).transcript;
    let holds = |entry, step, aspect, error_codes| {
        let leniency = Leniency { error_codes, ..Leniency::default() };
        check::unmet_at(scenario, step, entry, &leniency).all(|unmet| unmet.aspect != aspect)
    };
    let differing: HashSet<_> = mismatches.iter().map(|one| one.step).collect();
    let (mut causes, of_case) = (Vec::new(), Cause::of_case(case, transcript));
    for failure in &verdict.failures {
        match failure {
            Failure::Check(unmet) => {
                let (step, aspect) = (unmet.step, unmet.aspect);
                let own = predicted.entries.get(step);
                if differing.contains(&step)
                    && own.is_some_and(|own| holds(own, step, aspect, false))
                {
                    continue;
                }
                let entry = transcript.entries.get(step).filter(|_| aspect == Aspect::Reply);
                causes.push(
                    match own.is_none() && entry.is_some_and(|it| holds(it, step, aspect, true)) {
                        true => Cause::of_wording(),
                        false => of_case(unmet.spot()),
                    },
                );
            }
            Failure::Transcript { differences, .. } => {
                let rest = differences.iter().filter(|one| !differing.contains(&one.spot.step));
                causes.extend(rest.map(|one| of_case(one.spot)));
            }
            _ => {}
        }
    }
    causes
}
