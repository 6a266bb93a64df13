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
//! milliseconds is never decided, even by a punctual run, so that the same scenarios pass every time.

mod assess;
mod outline;
mod readings;
mod refusals;
#[cfg(test)]
pub(crate) mod tests;
mod unmodelled;
mod windows;

use ttlsim_engine::{Profile, Release, Span, UnixMs};

use self::assess::{Assessment, Assessor, ON_THE_BACKGROUND};
pub use self::readings::{Anchor, told_time};
pub use self::windows::{Timing, Window};
use super::compare::Leniency;
use super::lacks::Lacks;
use super::{Failure, Judge, Skip, Verdict, check};
use crate::model;
use crate::run::target::{Aspect, BlindSpots, Limit, TargetError};
use crate::run::transcript::{Entry, Transcript};
use crate::scenario::action::Action;
use crate::scenario::{ActiveExpiry, Scenario};
use crate::suite::Case;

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

    /// Plays some other short scenario once, with no regard to its timing.
    fn probe(&mut self, scenario: &Scenario) -> Transcript;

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

impl Attempt {
    /// Its first steps, as an attempt at those alone.
    fn prefix(&self, steps: usize) -> Self {
        let mut prefix = self.clone();
        prefix.rebased.steps.truncate(steps);
        prefix.transcript.entries.truncate(steps);
        prefix.timings.truncate(steps);
        prefix
    }
}

/// Why a scenario cannot be played on real time at all, if it cannot.
fn obstacle(scenario: &Scenario, conditions: &Conditions) -> Option<String> {
    let any = |is: fn(&Action) -> bool| scenario.steps.iter().any(|step| is(&step.action));
    let why = if scenario.setup.replicas > 0 || any(|action| matches!(action, Action::Change(..))) {
        "replicas and restarts need servers on a held clock"
    } else if any(|action| matches!(action, Action::Jump { .. })) {
        "a `jump` needs a held clock"
    } else if scenario.total_wait() > conditions.max_wait {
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

/// Why the scenario cannot be played on the stage, if it cannot.
pub fn limit(scenario: &Scenario, stage: &impl Stage) -> Option<Limit> {
    if scenario.timed_step().is_some() {
        return Some(Limit::TakesOnRealTime);
    }
    obstacle(scenario, &stage.conditions()).map(Limit::Other).or_else(|| stage.refusal(scenario))
}

/// Judges a case on real time. The transcript of one that is skipped has its decided steps.
pub fn judge(judge: &Judge, case: &Case, stage: &mut impl Stage) -> Verdict {
    let (scenario, conditions) = (&case.scenario, stage.conditions());
    let own = judge.profile_of(conditions.release);
    let snapshot = judge.server_snapshot(case, own).map(|stored| &stored.snapshot);
    let profile = snapshot.map_or(own, |snapshot| snapshot.profile);
    let declared = || judge.lacks.first_declared(scenario).map(|(_, limit)| limit);
    let exclusion = judge.server_exclusion(case, |_| conditions.release);
    if let Some(skip) =
        exclusion.or_else(|| declared().or_else(|| limit(scenario, stage)).map(Skip::Limit))
    {
        return Verdict::skip(skip, profile);
    }
    let on_real_time = |of: Profile| model::Profiles { on_real_time: true, ..of.into() };
    let replay = |entries: &[Entry], halt| {
        let run = |_: &Transcript| Transcript { entries: entries.to_vec(), halt };
        judge.on_run(case, on_real_time(own), conditions.release, conditions.blind.clone(), run)
    };
    let mut predicted = model::predict(scenario, &on_real_time(profile));
    unmodelled::stop_at_unbounded(scenario, &mut predicted.transcript);
    let asserts_nothing = !scenario.has_checks() && snapshot.is_none();
    if predicted.transcript.is_too_large()
        || (predicted.transcript.halt.is_some() && asserts_nothing)
    {
        return replay(&[], predicted.transcript.halt);
    }

    // The engine judges the steps that it models, and the scenario's own checks judge the rest.
    let modelled = predicted.transcript.entries.len();
    let rest = predicted.transcript.halt.take().and_then(|_| unmodelled::reach(scenario, modelled));
    // What cannot be judged is not sent, because it may block.
    let sent = scenario.up_to(rest.as_ref().map_or(scenario.steps.len(), |reach| reach.steps));
    let leniency = Leniency { blind: conditions.blind.clone(), error_codes: judge.error_codes };
    let background =
        !(conditions.stops_background && scenario.setup.active_expiry == ActiveExpiry::Off);
    let assessor = Assessor {
        scenario: &scenario.up_to(modelled),
        profile,
        predicted,
        leniency: &leniency,
        background,
    };
    let assess = |attempt: &Attempt| {
        if attempt.transcript.is_too_large() {
            return Assessment::default();
        }
        let mut assessment = assessor.assess(&attempt.prefix(modelled));
        let from_snapshot = |entries: Vec<Entry>| {
            let seen = Transcript { entries, halt: None };
            snapshot.map(|stored| leniency.differences_from_text(scenario, &stored.blocks(), &seen))
        };
        // The user's snapshot outranks the engine.
        if let Some(differing) =
            from_snapshot(readings::in_scenario_time(scenario, attempt).entries)
        {
            assessment
                .wrong
                .retain(|one| differing.iter().any(|other| other.spot.step == one.step));
        }
        unmodelled::assess(&sent, &leniency, attempt, modelled, &mut assessment);
        // Without the engine, nothing says at which step the background cycle may raise an event.
        let mut spots =
            from_snapshot(assessment.decided.clone()).into_iter().flatten().map(|one| one.spot);
        let unmodelled = modelled..assessment.decided.len();
        if let Some(spot) =
            spots.find(|at| at.aspect == Aspect::Events && unmodelled.contains(&at.step))
        {
            assessment.decided.truncate(spot.step);
            assessment.doubt = Some(Limit::Inconclusive(ON_THE_BACKGROUND));
        }
        assessment
    };
    let reach = assessor.reach(conditions.now).or(rest);
    let (last, unconfirmed) = persist(stage, &judge.lacks, &sent, &assessor, reach, assess);

    let verdict_of = |(assessment, mut seen): Assessed| {
        let Assessment { decided, doubt, wrong, mut differences } = assessment;
        let mut verdict = replay(&decided, seen.halt.clone().or(doubt.map(TargetError::from)));
        differences.retain(|one| wrong.iter().any(|unmet| unmet.spot() == one.spot));
        wrong.into_iter().for_each(|unmet| verdict.fail(Failure::Check(unmet)));
        if !differences.is_empty() {
            let standard = super::Standard::Engine(profile);
            verdict.fail(Failure::Transcript { standard, differences, excerpts: Vec::new() });
        }
        if verdict.skipped.is_some() {
            seen.entries.truncate(decided.len());
        }
        Verdict { transcript: seen, ..verdict }
    };
    Verdict { unconfirmed: unconfirmed.map(verdict_of).map(Box::new), ..verdict_of(last) }
}

/// An attempt's assessment, and its transcript in the scenario's own time.
type Assessed = (Assessment, Transcript);

/// How many of a scenario's steps the most punctual run could decide, and why no more.
struct Reach {
    steps: usize,
    doubt: &'static str,
}

/// Makes attempts until one decides all that can be decided, or two find a wrong step. One is not
/// enough, because the server may have evicted the key or had its clock set.
fn persist(
    stage: &mut impl Stage,
    lacks: &Lacks,
    scenario: &Scenario,
    assessor: &Assessor,
    reach: Option<Reach>,
    assess: impl Fn(&Attempt) -> Assessment,
) -> (Assessed, Option<Assessed>) {
    let decidable = reach.as_ref().map_or(scenario.steps.len(), |reach| reach.steps);
    let unobserved = check::unobserved(scenario, &Transcript::default(), &assessor.leniency.blind);
    let can_pass = reach.is_none() && unobserved.is_none();
    let most = if can_pass { MAX_ATTEMPTS } else { MAX_HOPELESS_ATTEMPTS };
    let (mut decided, mut wrong_once) = (Vec::new(), None);
    for attempts in 1.. {
        let mut attempt = stage.attempt(scenario);
        let expected = &assessor.predicted.transcript;
        refusals::cut_at_first(&mut attempt, expected);
        lacks.cut(
            &attempt.rebased,
            assessor.profile,
            expected,
            &mut attempt.transcript,
            &mut |probe| stage.probe(probe),
        );
        let attempt = attempt.prefix(attempt.transcript.entries.len());
        let (mut assessment, seen) =
            (assess(&attempt), readings::in_scenario_time(scenario, &attempt));
        if let Some(reach) = &reach {
            assessment.decided.truncate(reach.steps);
            assessment.doubt = Some(Limit::Inconclusive(reach.doubt));
        }
        let is_whole = assessment.decided.len() >= decidable.min(seen.entries.len());
        let is_fatal = !matches!(seen.halt, None | Some(TargetError::Unsupported(_)));
        let (is_wrong, was_wrong) = (!assessment.wrong.is_empty(), wrong_once.is_some());
        if (is_wrong && was_wrong) || is_fatal || (is_whole && !is_wrong && !was_wrong) {
            return ((assessment, seen), None);
        }
        // A step that an earlier attempt decided stays decided, and so does a false check on it.
        if assessment.decided.len() >= decided.len() {
            decided.clone_from(&assessment.decided);
        }
        if is_wrong {
            wrong_once = Some((assessment, seen));
        } else if attempts >= most || !stage.has_time() {
            decided.truncate(seen.entries.len());
            let doubt = if was_wrong { Some(Limit::Intermittent) } else { assessment.doubt };
            let seen = Transcript { halt: seen.halt.filter(|_| !was_wrong), ..seen };
            return ((Assessment { decided, doubt, ..Assessment::default() }, seen), wrong_once);
        }
    }
    unreachable!("the attempts are bounded")
}
