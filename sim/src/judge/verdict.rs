//! Whether a case passed, failed or was skipped, with every reason.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ttlsim_engine::{Behaviour, Profile};

use super::check::{self, Unmet};
use super::compare::{Difference, Leniency, Spot};
use crate::run::target::{BlindSpot, Limit, TargetError};
use crate::run::transcript::Transcript;
use crate::scenario::Scenario;
use crate::suite::snapshot::Snapshot;

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// Why a case that did not fail has not passed either. A failure always outranks this.
    pub skipped: Option<Skip>,
    pub failures: Vec<Failure>,
    /// On real time, the verdict of an attempt that was wrong when no other was.
    pub unconfirmed: Option<Box<Verdict>>,
    pub transcript: Transcript,
    /// The profile that the case was held to.
    pub profile: Profile,
    /// The release's known defects that showed.
    pub defects: Vec<Behaviour>,
    /// The parts of the expected transcript that the target does not show.
    pub uncompared: Vec<BlindSpot>,
    /// Whether `--profile` set aside a snapshot that was taken under another profile.
    pub snapshot_set_aside: bool,
    /// A new or changed snapshot for the caller to store, under `--update`.
    pub snapshot: Option<(PathBuf, Snapshot)>,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Skip {
    /// The scenario is for these other releases.
    #[error("requires {0}")]
    Requires(String),
    /// The target is the engine, which does not model this.
    #[error("the engine does not model {0}")]
    ServerOnly(String),
    /// Only this kind of skip makes a run incomplete.
    #[error(transparent)]
    Limit(Limit),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Check(Unmet),
    Transcript {
        standard: Standard,
        differences: Vec<Difference>,
        /// One for each step with a difference that no failed check already shows.
        excerpts: Vec<Excerpt>,
    },
    /// The target crashed, hung or was lost at the step after the transcript's last.
    Halted(TargetError),
    /// The scenario has neither checks nor a snapshot.
    AssertsNothing,
    /// The same on a server, where the engine, for this reason, cannot supply a transcript.
    ServerOnlyWithoutChecks(String),
}

/// Where an expected transcript came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standard {
    Snapshot(PathBuf),
    Engine(Profile),
}

/// The lines of one step in both transcripts. Either side is empty if it has no such step.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub step: usize,
    pub expected: String,
    pub actual: String,
}

impl Skip {
    /// The start of the message, which skips of one kind share, and the end, which tells them apart.
    pub fn heading_and_item(&self) -> (String, &str) {
        let blank = String::new;
        let (kind, item) = match self {
            Self::Requires(item) => (Self::Requires(blank()), item),
            Self::ServerOnly(item) => (Self::ServerOnly(blank()), item),
            Self::Limit(Limit::Lacks(item)) => (Self::Limit(Limit::Lacks(blank())), item),
            Self::Limit(Limit::NeedsDisposable(item)) => {
                (Self::Limit(Limit::NeedsDisposable(blank())), item)
            }
            Self::Limit(_) => return (self.to_string(), ""),
        };
        (kind.to_string(), item)
    }
}

impl Verdict {
    pub fn skip(reason: Skip, profile: Profile) -> Self {
        Self { skipped: Some(reason), profile, ..Self::default() }
    }

    pub fn passed(&self) -> bool {
        self.skipped.is_none() && self.failures.is_empty()
    }

    /// The crash or hang that ended the run, if one did.
    pub fn crash(&self) -> Option<&TargetError> {
        self.failures.iter().find_map(|failure| match failure {
            Failure::Halted(error) if error.is_crash() => Some(error),
            _ => None,
        })
    }

    /// The verdict of a run's own checks, and of its ending early.
    pub(super) fn of_checks(
        scenario: &Scenario,
        transcript: Transcript,
        leniency: &Leniency,
        profile: Profile,
    ) -> Self {
        Self::of_checks_except(scenario, transcript, leniency, profile, &[])
    }

    /// The same without the checks at these spots, which are in order.
    pub(super) fn of_checks_except(
        scenario: &Scenario,
        transcript: Transcript,
        leniency: &Leniency,
        profile: Profile,
        excused: &[Spot],
    ) -> Self {
        let unobserved = check::unobserved(scenario, &transcript, &leniency.blind);
        let mut verdict = Self { skipped: unobserved.map(Skip::Limit), profile, ..Self::default() };
        for unmet in check::unmet(scenario, &transcript, leniency) {
            if excused.binary_search(&Spot { step: unmet.step, aspect: unmet.aspect }).is_err() {
                verdict.failures.push(Failure::Check(unmet));
            }
        }
        match transcript.halt.clone() {
            None => {}
            Some(TargetError::Unmodelled(what)) => verdict.skipped = Some(Skip::ServerOnly(what)),
            // A reason that is the same in every run is preferred to one that depends on timing.
            Some(TargetError::Unsupported(Limit::Inconclusive(_))) if verdict.skipped.is_some() => {
            }
            Some(TargetError::Unsupported(limit)) => verdict.skipped = Some(Skip::Limit(limit)),
            Some(error) => verdict.failures.push(Failure::Halted(error)),
        }
        verdict.skipped.take_if(|_| !verdict.failures.is_empty());
        Self { transcript, ..verdict }
    }

    pub fn fail(&mut self, failure: Failure) {
        self.skipped = None;
        self.failures.push(failure);
    }

    /// Fails if there are differences. `blocks` gives a step's expected and actual lines.
    pub(super) fn fail_on(
        &mut self,
        standard: Standard,
        differences: Vec<Difference>,
        leniency: &Leniency,
        blocks: impl Fn(&Transcript, usize) -> [String; 2],
    ) {
        let excerpt = |same_step: &[Difference]| {
            let step = same_step[0].spot.step;
            let [expected, actual] =
                blocks(&self.transcript, step).map(|block| leniency.visible(&block));
            Excerpt { step, expected, actual }
        };
        let steps = differences.chunk_by(|a, b| a.spot.step == b.spot.step);
        let checked =
            BTreeSet::from_iter(self.failures.iter().filter_map(|failure| match failure {
                Failure::Check(unmet) => Some(unmet.spot()),
                _ => None,
            }));
        let is_new =
            |same_step: &&[Difference]| same_step.iter().any(|one| !checked.contains(&one.spot));
        let excerpts: Vec<_> = steps.filter(is_new).map(excerpt).collect();
        if !differences.is_empty() {
            self.fail(Failure::Transcript { standard, differences, excerpts });
        }
    }
}
