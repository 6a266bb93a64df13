//! Judging a server whose clock cannot be held.
//!
//! A scenario names exact instants, and a real run misses them. All that is known of when a command
//! ran is a [`Window`]. So the engine is run at the extremes of the windows, and a step is
//!
//! - **wrong** if no choice of instants, and no timing of the background cycle, explains its reply;
//! - **decided** if every choice gives the reply that the scenario's own instants give, apart from
//!   a count of milliseconds, and the server gave it too;
//! - **inconclusive** otherwise, and so is all that follows it.
//!
//! A decided step stands for what a held clock would have shown, and is held to its checks and its
//! snapshot as such. A run that was too late to decide is tried again. A step that turns on a few
//! milliseconds is never decided, even by a lucky run, so that the same scenarios pass every time.

mod assess;
mod readings;
mod refusals;
mod survey;
#[cfg(test)]
mod tests;
mod unmodelled;
mod windows;
mod world;

use ttlsim_engine::{Profile, Release, Span, UnixMs};

use self::assess::{Finding, Oracle};
pub use self::readings::{Anchor, told_time};
pub use self::windows::{Timing, Window};
use crate::action::{Action, NodeId};
use crate::check::Unmet;
use crate::compare::Leniency;
use crate::model;
use crate::scenario::{ActiveExpiry, Scenario};
use crate::suite::Case;
use crate::target::{BlindSpots, Limit, Observation, Target, TargetError};
use crate::transcript::{Entry, Transcript};
use crate::verdict::{Failure, Judge, Skip, Verdict};

/// How every reason for an inconclusive verdict starts.
pub const INCONCLUSIVE: &str = "inconclusive on real time: ";

const MAX_ATTEMPTS: usize = 8;

/// For a scenario that cannot pass, and is only played for what may be wrong in it.
const MAX_HOPELESS_ATTEMPTS: usize = 2;

/// What is known of a server before a scenario runs on it.
#[derive(Clone, Debug)]
pub struct Conditions {
    pub release: Release,
    pub blind: BlindSpots,
    /// Roughly what its clock reads.
    pub now: UnixMs,
    /// Whether it answers `TIME`. If not, windows are on a clock of unknown offset from its own.
    pub tells_time: bool,
    /// Whether `active_expiry: off` is honoured.
    pub stops_background: bool,
    /// The most that a scenario may wait in all.
    pub max_wait: Span,
}

/// A server on which scenarios can be played against its own clock.
pub trait Stage {
    fn conditions(&self) -> Conditions;

    /// Why it will not play the scenario, if it will not.
    fn refusal(&self, scenario: &Scenario) -> Option<Limit>;

    /// Plays the scenario afresh, moved by [`Anchor::rebase`] to when it starts.
    fn attempt(&mut self, scenario: &Scenario) -> Attempt;

    /// Whether another attempt is worth its time, for a verdict that is inconclusive so far.
    fn has_time(&self) -> bool;
}

/// One playing of a scenario.
#[derive(Clone, Debug)]
pub struct Attempt {
    /// The scenario as it was played.
    pub rebased: Scenario,
    pub transcript: Transcript,
    /// One for each step that was done.
    pub timings: Vec<Timing>,
}

/// Why a scenario cannot be played on real time at all, if it cannot.
fn obstacle(scenario: &Scenario, conditions: &Conditions) -> Option<String> {
    let any = |is: fn(&Action) -> bool| scenario.steps.iter().any(|step| is(&step.action));
    let why = if scenario.setup.replicas > 0 || any(|action| matches!(action, Action::Change(..))) {
        "replicas and restarts need servers on a held clock"
    } else if any(|action| matches!(action, Action::Jump { .. })) {
        "a `jump` needs a held clock"
    } else if total_wait(scenario) > conditions.max_wait {
        return Some(format!("it waits longer than --max-wait, {}", conditions.max_wait));
    } else if !conditions.tells_time && Anchor::of(scenario) != Anchor::Free {
        "it uses absolute times, and the server does not tell its own with TIME"
    } else if windows::is_too_long(scenario) {
        "it sets too many timeouts to be judged on real time"
    } else {
        return None;
    };
    Some(why.to_owned())
}

pub fn total_wait(scenario: &Scenario) -> Span {
    scenario.steps.iter().fold(Span::ZERO, |sum, step| match step.action {
        Action::Advance(span) => sum + span,
        _ => sum,
    })
}

/// Judges a case on real time. The transcript of one that is skipped has its decided steps.
pub fn judge(judge: &Judge, case: &Case, stage: &mut impl Stage) -> Verdict {
    let (scenario, conditions) = (&case.scenario, stage.conditions());
    let release = judge.profile.as_ref().map_or(conditions.release, |asked| asked.1.release());
    let stored = case.snapshot(None).filter(|_| !case.built_in && judge.profile.is_none());
    let profile = (judge.profile.as_ref().map(|asked| asked.1))
        .or(stored.map(|stored| stored.snapshot.profile))
        .unwrap_or_else(|| Profile::nearest(release));
    let limit =
        || obstacle(scenario, &conditions).or_else(|| Some(stage.refusal(scenario)?.to_string()));
    if let Some(skip) = judge.exclusion(case, |_| release).or_else(|| limit().map(Skip::Limit)) {
        return Verdict { profile, ..Verdict::skip(skip) };
    }
    let leniency = Leniency { blind: conditions.blind.clone(), error_codes: judge.error_codes };
    let predicted = model::predict(scenario, &profile.into());
    let modelled = predicted.transcript.halt.is_none();
    let replay = |entries: &[Entry], halt| {
        judge.on_server(case, &mut Replay { conditions: &conditions, entries, halt })
    };
    if let Some(TargetError::TooLarge(_)) = predicted.transcript.halt {
        return replay(&[], None);
    }
    if !modelled && !scenario.has_checks() {
        return replay(&[], predicted.transcript.halt);
    }
    let background =
        !(conditions.stops_background && scenario.setup.active_expiry == ActiveExpiry::Off);
    let oracle = Oracle { scenario, profile, predicted, leniency: &leniency, background };
    let (finding, mut seen) = if modelled {
        persist(stage, &oracle, oracle.reach(conditions.now), |attempt| oracle.assess(attempt))
    } else {
        // What cannot be judged is not sent: it may block.
        let (reach, mut sent) = (unmodelled::reach(scenario), scenario.clone());
        sent.steps.truncate(reach.as_ref().map_or(usize::MAX, |reach| reach.steps));
        let oracle = Oracle { scenario: &sent, ..oracle };
        persist(stage, &oracle, reach, |attempt| unmodelled::assess(&oracle, attempt))
    };

    if let Some(error @ TargetError::TooLarge(_)) = seen.halt.clone() {
        return Verdict {
            failures: vec![Failure::Halted(error)],
            transcript: seen,
            ..Verdict::default()
        };
    }
    let Finding { decided, doubt, mut wrong } = finding;
    // The user's snapshot outranks the engine.
    let blocks = stored.map(|stored| stored.snapshot.blocks()).unwrap_or_default();
    let differing = leniency.differences_from_text(scenario, &blocks, &seen);
    wrong.retain(|one| differing.iter().any(|difference| difference.step == one.step));
    let doubt = doubt.map(|why| Limit::Inconclusive(why).into());
    let halt = seen.halt.clone().or_else(|| unseen_checks(scenario, &leniency.blind)).or(doubt);
    let mut verdict = replay(&decided, halt);
    verdict.skipped = verdict.skipped.filter(|_| wrong.is_empty());
    verdict.failures.extend(wrong.into_iter().map(Failure::Check));
    if verdict.skipped.is_some() {
        verdict.uncompared.clear();
        verdict.defects.clear();
        seen.entries.truncate(decided.len());
    }
    Verdict { transcript: seen, ..verdict }
}

/// A scenario that is about events or propagation has not passed if they went unseen.
fn unseen_checks(scenario: &Scenario, blind: &BlindSpots) -> Option<TargetError> {
    let mut checks = scenario.steps.iter().filter_map(|step| step.checks.as_deref());
    let why = checks.find_map(|checks| match (&blind.events, &blind.propagated) {
        (_, Some(why)) if checks.propagates.is_some() => Some(format!("propagation: {why}")),
        (Some(why), _) if checks.events.is_some() => Some(format!("events: {why}")),
        _ => None,
    })?;
    Some(TargetError::unsupported(format!("it checks {why}")))
}

/// How many of a scenario's steps the most punctual run could decide, and why no more.
struct Reach {
    steps: usize,
    doubt: &'static str,
}

/// Makes attempts until one decides all that can be decided, or two find the same step wrong. One
/// wrong reply is not enough: the server may have evicted the key, or had its clock set.
fn persist(
    stage: &mut impl Stage,
    oracle: &Oracle,
    reach: Option<Reach>,
    assess: impl Fn(&Attempt) -> Finding,
) -> (Finding, Transcript) {
    let decidable = reach.as_ref().map_or(oracle.scenario.steps.len(), |reach| reach.steps);
    let can_pass =
        reach.is_none() && unseen_checks(oracle.scenario, &oracle.leniency.blind).is_none();
    let most = if can_pass { MAX_ATTEMPTS } else { MAX_HOPELESS_ATTEMPTS };
    let mut suspected: Vec<Unmet> = Vec::new();
    for attempts in 1.. {
        let mut attempt = stage.attempt(oracle.scenario);
        refusals::cut_at_first(&mut attempt, &oracle.predicted.transcript);
        let mut finding = assess(&attempt);
        let seen = readings::in_scenario_time(oracle.scenario, &attempt);
        if let Some(reach) = &reach {
            finding.decided.truncate(reach.steps);
            finding.doubt = Some(reach.doubt);
        }
        let again = |one: &Unmet| suspected.iter().any(|earlier| earlier.step == one.step);
        let (confirmed, new): (Vec<_>, Vec<_>) = finding.wrong.drain(..).partition(again);
        let first_suspicion = suspected.is_empty() && !new.is_empty();
        suspected.extend(new);
        let is_whole = finding.decided.len() >= decidable.min(seen.entries.len());
        let is_fatal = !matches!(seen.halt, None | Some(TargetError::Unsupported(_)));
        let may_go_on = first_suspicion || (attempts < most && stage.has_time());
        if !confirmed.is_empty() || is_fatal || (is_whole && suspected.is_empty()) || !may_go_on {
            if confirmed.is_empty() && !suspected.is_empty() {
                finding.doubt = Some("a reply was wrong once, and not again");
            }
            return (Finding { wrong: confirmed, ..finding }, seen);
        }
    }
    unreachable!("the attempts are bounded")
}

/// The decided steps, as a target on a held clock.
struct Replay<'a> {
    conditions: &'a Conditions,
    entries: &'a [Entry],
    halt: Option<TargetError>,
}

impl Target for Replay<'_> {
    fn release(&self, _: NodeId) -> Release {
        self.conditions.release
    }

    fn blind_spots(&self) -> BlindSpots {
        self.conditions.blind.clone()
    }

    fn begin(&mut self, _: &Scenario) -> Result<(), TargetError> {
        Ok(())
    }

    fn perform(
        &mut self,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<(), TargetError> {
        let (batch, rest) = self.entries.split_at(actions.len().min(self.entries.len()));
        seen.extend(batch.iter().map(|entry| entry.seen.clone()));
        self.entries = rest;
        self.halt.clone().filter(|_| rest.is_empty()).map_or(Ok(()), Err)
    }
}
