//! A case's result: its verdict, and what the file of known differences makes of that.

use std::time::Duration;

use ttlsim_sim::fuzz::diagnosis::{Cause, Class};
use ttlsim_sim::judge::{Failure, Skip, Verdict};
use ttlsim_sim::run::target::{BlindSpot, Limit, TargetError};
use ttlsim_sim::scenario::Line;
use ttlsim_sim::suite::Case;

use crate::exit::Exit;
use crate::known;
use crate::output::text::{cut, cut_pair};

pub struct CaseResult<'a> {
    pub case: &'a Case,
    pub verdict: Verdict,
    pub causes: Vec<Cause>,
    /// The causes of a result that was wrong once and not again.
    pub unconfirmed: Vec<Cause>,
    pub status: Status,
    pub completeness: Completeness,
    /// Whether no later case can be judged.
    pub fatal: bool,
    pub took: Duration,
}

/// Whether the target's limits left something out of a case, and what may accept that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    Whole,
    /// The known differences accept it.
    Accepted,
    /// `--allow-skips` accepts it.
    Limited,
    /// The known differences pin the skips, and this is not among them.
    Unlisted,
    /// The server was wrong once and right on a retry. Only an entry for the case or its causes accepts that.
    Suspect,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    /// The case fails only in ways that are accepted, the gravest for this reason. It counts as skipped.
    Known(String),
    /// The case passes but is listed as failing, as this message says. It counts as failed.
    Fixed(String),
}

/// One failure in plain parts, for reports.
#[derive(serde::Serialize)]
pub struct Detail {
    /// Counted from 0, with every `repeat` unrolled.
    pub step: Option<usize>,
    pub line: Line,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
}

/// The exit code that a failure gives a run.
pub fn exit_for(failure: &Failure) -> Exit {
    match failure {
        Failure::Halted(TargetError::Unavailable(_)) => Exit::Unavailable,
        Failure::Halted(TargetError::TooLarge(_)) => Exit::Usage,
        Failure::ServerOnlyWithoutChecks(_) => Exit::Usage,
        _ => Exit::Difference,
    }
}

impl<'a> CaseResult<'a> {
    pub fn new(
        case: &'a Case,
        verdict: Verdict,
        causes: Vec<Cause>,
        file: &known::File,
        took: Duration,
    ) -> Self {
        let (id, known, failures) = (case.id(), &file.known, &verdict.failures);
        let (causes, unconfirmed) =
            if verdict.skipped.is_some() { (Vec::new(), causes) } else { (causes, Vec::new()) };
        let is_excused = !unconfirmed.is_empty()
            && unconfirmed.iter().all(|cause| file.excuse_in_run(cause).is_some());
        let fatal = failures.iter().any(|failure| exit_for(failure) == Exit::Unavailable);
        let is_difference = !fatal && failures.iter().all(|one| exit_for(one) == Exit::Difference);
        let listed = known.fails.find(&id);
        let status = match listed {
            _ if verdict.skipped.is_some() => Status::Skipped,
            Some(entry) if failures.is_empty() && !file.is_updated => Status::Fixed(format!(
                "{}:{}: `{id}` passes, but is listed as a known difference: remove it",
                file.path.display(),
                entry.line
            )),
            _ if failures.is_empty() => Status::Passed,
            Some(entry) if is_difference => Status::Known(entry.reason.clone()),
            _ => match causes
                .iter()
                .map(|cause| file.excuse_in_run(cause))
                .collect::<Option<Vec<_>>>()
            {
                Some(excuses)
                    if is_difference
                        && !failures.contains(&Failure::AssertsNothing)
                        && !excuses.is_empty() =>
                {
                    let gravest = causes.iter().zip(excuses).min_by_key(|(cause, _)| cause.class);
                    Status::Known(gravest.map(|(_, excuse)| excuse).unwrap_or_default())
                }
                _ => Status::Failed,
            },
        };
        let is_known = |spot: &BlindSpot| known.uncompared.find(spot.aspect.name()).is_some();
        let completeness = match &verdict.skipped {
            Some(Skip::Requires(_) | Skip::ServerOnly(_)) => Completeness::Whole,
            None if verdict.uncompared.is_empty() => Completeness::Whole,
            _ if listed.or(known.skips.find(&id)).is_some() => Completeness::Accepted,
            None if verdict.uncompared.iter().all(is_known) => Completeness::Accepted,
            Some(Skip::Limit(Limit::Unobserved(spot))) if is_known(spot) => Completeness::Accepted,
            Some(Skip::Limit(Limit::Intermittent)) if is_excused => Completeness::Accepted,
            Some(Skip::Limit(Limit::Intermittent)) => Completeness::Suspect,
            _ if file.is_updated => Completeness::Accepted,
            _ if !known.pins_skips() => Completeness::Limited,
            // What real time can decide varies from run to run, and lacks are pinned by name.
            Some(Skip::Limit(Limit::Inconclusive(_) | Limit::Lacks(_))) => Completeness::Accepted,
            _ => Completeness::Unlisted,
        };
        Self { case, verdict, causes, unconfirmed, status, completeness, fatal, took }
    }

    /// Whether it passed, or differs only in form and effects and that is accepted.
    pub fn has_right_replies(&self) -> bool {
        let is_slight = |cause: &Cause| matches!(cause.class, Class::Effects | Class::Form);
        self.verdict.passed()
            || (matches!(self.status, Status::Known(_)) && self.causes.iter().all(is_slight))
    }

    /// Why the case was skipped, or what the file of known differences says of it.
    pub fn reason(&self) -> Option<String> {
        match &self.status {
            Status::Known(why) | Status::Fixed(why) => Some(why.clone()),
            _ => self.verdict.skipped.as_ref().map(Skip::to_string),
        }
    }

    /// `FILE:LINE` of the first step that failed, and the scenario's name.
    pub fn place(&self) -> String {
        let Case { path, scenario, .. } = self.case;
        let line = self.details().iter().map(|detail| detail.line).min().unwrap_or(scenario.line);
        format!("{}:{line}: {}", path.display(), scenario.name)
    }

    /// The folder that the case's file is in.
    pub fn topic(&self) -> String {
        self.case.id().rsplit_once('/').map_or(".", |(folder, _)| folder).to_owned()
    }

    pub fn details(&self) -> Vec<Detail> {
        let scenario = &self.case.scenario;
        let at = |step: usize, what: &str, sides: Option<[&String; 2]>| {
            let found = scenario.steps.get(step);
            let [expected, actual] =
                sides.map_or([None, None], |[a, b]| cut_pair([a, b]).map(Some));
            let message =
                found.map_or(what.to_owned(), |found| format!("{}: {what}", cut(&found.action)));
            let line = found.map_or(scenario.line, |found| found.line);
            Detail { step: found.map(|_| step), line, message, expected, actual }
        };
        let details = self.verdict.failures.iter().flat_map(|failure| match failure {
            Failure::Check(unmet) => {
                let what = format!("wrong {}", unmet.aspect.name());
                vec![at(unmet.step, &what, Some([&unmet.expected, &unmet.actual]))]
            }
            Failure::Transcript { excerpts, .. } => (excerpts.iter())
                .map(|one| {
                    at(one.step, "the transcript differs", Some([&one.expected, &one.actual]))
                })
                .collect(),
            Failure::Halted(error) => {
                vec![at(self.verdict.transcript.entries.len(), &error.to_string(), None)]
            }
            Failure::AssertsNothing | Failure::ServerOnlyWithoutChecks(_) => {
                vec![at(usize::MAX, "the scenario asserts nothing", None)]
            }
        });
        details.collect()
    }

    /// The first failure, on one line.
    pub fn headline(&self) -> String {
        let Some(Detail { message, expected, actual, .. }) = self.details().into_iter().next()
        else {
            return self.reason().unwrap_or_default();
        };
        match expected
            .zip(actual)
            .filter(|(expected, actual)| !expected.contains('\n') && !actual.contains('\n'))
        {
            Some((expected, actual)) => format!("{message}: {actual}, not {expected}"),
            None => message.lines().next().unwrap_or_default().to_owned(),
        }
    }
}
