//! Whether a case passes, and if not, every reason why.
//!
//! On the engine a case is held to its checks and its snapshot. On a server it is held to its checks
//! and to an expected transcript: the user's snapshot, or else the engine's under the server's
//! profile, in which case a server that has corrected one of that profile's defects passes too.

use std::collections::VecDeque;
use std::path::PathBuf;

use ttlsim_engine::{Behaviour, Profile, Release};

use crate::action::NodeId;
use crate::check::{self, Unmet};
use crate::compare::{Difference, Leniency};
use crate::model::{self, Modelled, Profiles};
use crate::runner;
use crate::scenario::Scenario;
use crate::snapshot::Snapshot;
use crate::suite::{Case, Stored};
use crate::target::{Target, TargetError};
use crate::transcript::Transcript;

/// How many combinations of corrected defects are tried before a difference stands.
const MAX_CORRECTIONS: usize = 64;

/// What the user asked of a run.
#[derive(Clone, Debug, Default)]
pub struct Judge {
    /// The expected behaviour, with its name as the user spelled it.
    pub profile: Option<(String, Profile)>,
    /// Whether to take new snapshots rather than compare with the old.
    pub update: bool,
    pub error_codes: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// Why the case was not judged, if it was not.
    pub skipped: Option<Skip>,
    pub failures: Vec<Failure>,
    pub transcript: Transcript,
    /// The profile that the case was held to.
    pub profile: Profile,
    /// The release's known defects that showed.
    pub defects: Vec<Behaviour>,
    /// What the target's limits left uncompared, and why.
    pub uncompared: Vec<String>,
    /// A new or changed snapshot for the caller to store, under `--update`.
    pub snapshot: Option<(PathBuf, Snapshot)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skip {
    /// It is for other releases.
    Requires(String),
    /// The engine does not model it.
    ServerOnly(String),
    /// The target lacks something. Only this kind makes a run incomplete.
    Limit(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Check(Unmet),
    Transcript {
        standard: Standard,
        differences: Vec<Difference>,
    },
    /// The target gave out at the step after the transcript's last.
    Halted(TargetError),
    /// It has neither checks nor a snapshot.
    AssertsNothing,
    /// It has no checks, and the engine, for the reason given, has no transcript to offer.
    ServerOnlyWithoutChecks(String),
}

/// Where an expected transcript came from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Standard {
    Snapshot(PathBuf),
    Engine(Profile),
}

impl Verdict {
    pub fn skip(reason: Skip) -> Self {
        Self { skipped: Some(reason), ..Self::default() }
    }

    pub fn passed(&self) -> bool {
        self.skipped.is_none() && self.failures.is_empty()
    }

    /// The verdict of a run's own checks, and of its ending early.
    fn of_checks(scenario: &Scenario, transcript: Transcript, leniency: &Leniency) -> Self {
        let unmet = check::unmet(scenario, &transcript, leniency);
        let mut verdict =
            Self { failures: unmet.into_iter().map(Failure::Check).collect(), ..Self::default() };
        match transcript.halt.clone() {
            None => {}
            Some(what @ TargetError::Unmodelled(_)) => {
                return Self::skip(Skip::ServerOnly(what.to_string()));
            }
            Some(TargetError::Unsupported(why)) => {
                verdict.skipped = Some(Skip::Limit(why.to_string()))
            }
            Some(error) => verdict.failures.push(Failure::Halted(error)),
        }
        Self { transcript, ..verdict }
    }

    fn note_differences(&mut self, standard: Standard, differences: Vec<Difference>) {
        if !differences.is_empty() {
            self.failures.push(Failure::Transcript { standard, differences });
        }
    }

    /// A failure in the steps that were done outranks a reason to skip the rest.
    fn under(self, profile: Profile) -> Self {
        Self { profile, skipped: self.skipped.filter(|_| self.failures.is_empty()), ..self }
    }
}

impl Judge {
    fn stored<'c>(&self, case: &'c Case) -> Option<&'c Stored> {
        case.snapshot(self.profile.as_ref().map(|(spelling, profile)| (&**spelling, *profile)))
    }

    /// Why the case does not apply to nodes of these releases, if it does not.
    pub fn exclusion(&self, case: &Case, release_of: impl Fn(NodeId) -> Release) -> Option<Skip> {
        let requires = &case.scenario.requires;
        let mut releases = (0..=case.scenario.setup.replicas).map(|n| release_of(NodeId(n)));
        if !releases.all(|release| requires.admits(release)) {
            return Some(Skip::Requires(format!("requires {requires}")));
        }
        // The suite takes today's commands for granted, except where it is about a historic release.
        let profile = Profile::nearest(release_of(NodeId::PRIMARY));
        let for_it = || case.snapshots.iter().any(|stored| stored.snapshot.profile == profile);
        (case.built_in && profile.is_historic() && !for_it())
            .then(|| Skip::Requires("requires a current release".to_owned()))
    }

    /// Judges a case on the engine. `nodes` are those with a profile of their own.
    pub fn on_engine(&self, case: &Case, nodes: &[(NodeId, Profile)]) -> Verdict {
        let scenario = &case.scenario;
        let stored = self.stored(case);
        let asked = self.profile.as_ref().map(|(_, profile)| *profile);
        let default = stored.map(|stored| stored.snapshot.profile).or(asked).unwrap_or_default();
        let profiles = Profiles { default, nodes: nodes.to_vec() };
        if let Some(reason) = self.exclusion(case, |id| profiles.of(id).release()) {
            return Verdict::skip(reason).under(default);
        }
        let modelled = model::predict(scenario, &profiles);
        let defects = modelled.defects();
        let leniency = Leniency::default();
        let mut verdict =
            Verdict { defects, ..Verdict::of_checks(scenario, modelled.transcript, &leniency) };
        // The suite's snapshots are of clusters of one release.
        let mixed = (0..=scenario.setup.replicas).any(|n| profiles.of(NodeId(n)) != default);
        match stored.filter(|_| !(case.built_in && mixed)) {
            _ if verdict.skipped.is_some() => {}
            _ if self.update => self.take_snapshot(case, default, &mut verdict),
            Some(stored) => compare_with_text(scenario, stored, &leniency, &mut verdict),
            None if !scenario.has_checks() => verdict.failures.push(Failure::AssertsNothing),
            None => {}
        }
        verdict.under(default)
    }

    /// The behaviour that is expected of a server's nodes in this scenario.
    pub fn profiles(&self, scenario: &Scenario, server: &dyn Target) -> Profiles {
        match &self.profile {
            Some((_, profile)) => (*profile).into(),
            None => Profiles::claimed_by(server, scenario),
        }
    }

    /// Judges a case on a server whose clock is held.
    pub fn on_server(&self, case: &Case, server: &mut dyn Target) -> Verdict {
        let scenario = &case.scenario;
        let profiles = self.profiles(scenario, server);
        let release_of = |id| self.profile.as_ref().map_or(server.release(id), |p| p.1.release());
        if let Some(reason) = self.exclusion(case, release_of) {
            return Verdict::skip(reason).under(profiles.default);
        }
        let predicted = model::predict(scenario, &profiles);
        if let Some(TargetError::TooLarge(_)) = predicted.transcript.halt {
            return Verdict::of_checks(scenario, predicted.transcript, &Leniency::default());
        }
        let server_only = predicted.transcript.halt.as_ref().map(ToString::to_string);
        if let Some(why) = server_only.clone().filter(|_| !scenario.has_checks()) {
            let failures = vec![Failure::ServerOnlyWithoutChecks(why)];
            return Verdict { failures, ..Verdict::default() }.under(profiles.default);
        }
        let transcript = runner::run(scenario, server);
        let leniency = Leniency { blind: server.blind_spots(), error_codes: self.error_codes };
        let mut verdict = Verdict::of_checks(scenario, transcript, &leniency);
        verdict.uncompared = uncompared(&leniency, scenario, server_only.is_none());
        match self.stored(case).filter(|_| !case.built_in && self.profile.is_none()) {
            _ if server_only.is_some() => {}
            _ if self.update => {
                model::settle(scenario, &profiles, &mut verdict.transcript);
                if verdict.uncompared.is_empty() {
                    self.take_snapshot(case, profiles.default, &mut verdict);
                }
            }
            Some(stored) => {
                compare_with_snapshot(scenario, stored, &profiles, &leniency, &mut verdict)
            }
            None => compare_with_model(scenario, predicted, &profiles, &leniency, &mut verdict),
        }
        verdict.under(profiles.default)
    }

    fn take_snapshot(&self, case: &Case, profile: Profile, verdict: &mut Verdict) {
        let asked = self.profile.as_ref().map(|(spelling, _)| spelling.as_str());
        let stored = self.stored(case).filter(|stored| stored.label.is_some() == asked.is_some());
        let snapshot = Snapshot::of(&case.scenario, &verdict.transcript, profile);
        if verdict.passed() && stored.is_none_or(|stored| stored.snapshot != snapshot) {
            let path =
                stored.map_or_else(|| case.snapshot_path(asked), |stored| stored.path.clone());
            verdict.snapshot = Some((path, snapshot));
        }
    }
}

/// What the target's blind spots hide of this scenario: of its whole transcript, or of its checks.
pub fn uncompared(leniency: &Leniency, scenario: &Scenario, whole_transcript: bool) -> Vec<String> {
    let mut checks = scenario.steps.iter().filter_map(|step| step.checks.as_deref());
    let events = whole_transcript || checks.clone().any(|checks| checks.events.is_some());
    let stream = whole_transcript || checks.any(|checks| checks.propagates.is_some());
    let events =
        leniency.blind.events.iter().filter(|_| events).map(|why| format!("events: {why}"));
    let stream = leniency.blind.propagated.iter().filter(|_| stream);
    events.chain(stream.map(|why| format!("propagated commands: {why}"))).collect()
}

fn compare_with_text(
    scenario: &Scenario,
    stored: &Stored,
    leniency: &Leniency,
    verdict: &mut Verdict,
) {
    let differences =
        leniency.differences_from_text(scenario, &stored.snapshot.blocks(), &verdict.transcript);
    verdict.note_differences(Standard::Snapshot(stored.path.clone()), differences);
}

/// A snapshot that is what the engine predicts stands for every run that the engine would explain.
/// Any other, taken from a server that has its own ways, is compared as text.
fn compare_with_snapshot(
    scenario: &Scenario,
    stored: &Stored,
    claimed: &Profiles,
    leniency: &Leniency,
    verdict: &mut Verdict,
) {
    let profiles = stored.snapshot.profile.into();
    let predicted = model::predict(scenario, &profiles);
    if predicted.transcript.text(scenario) == stored.snapshot.text {
        let expected = model::follow(predicted, scenario, &profiles, &verdict.transcript);
        let differences = leniency.differences(scenario, &expected.transcript, &verdict.transcript);
        if differences.is_empty() {
            verdict.defects = expected.defects();
        }
        verdict.note_differences(Standard::Snapshot(stored.path.clone()), differences);
    } else {
        model::settle(scenario, claimed, &mut verdict.transcript);
        compare_with_text(scenario, stored, leniency, verdict);
    }
}

/// Tries the profile as it is, then with the defects that the run met corrected, fewest first.
fn compare_with_model(
    scenario: &Scenario,
    predicted: Modelled,
    profiles: &Profiles,
    leniency: &Leniency,
    verdict: &mut Verdict,
) {
    let actual = &verdict.transcript;
    let differences = |from: &Modelled| leniency.differences(scenario, &from.transcript, actual);
    let expected = model::follow(predicted, scenario, profiles, actual);
    let uncorrected = differences(&expected);
    if uncorrected.is_empty() {
        verdict.defects = expected.defects();
        return;
    }
    let mut tried = vec![profiles.clone()];
    let mut queue = VecDeque::from([(profiles.clone(), expected.defects())]);
    while let Some((profiles, defects)) = queue.pop_front() {
        for corrected in defects.into_iter().map(|defect| profiles.without(defect)) {
            if tried.len() > MAX_CORRECTIONS || tried.contains(&corrected) {
                continue;
            }
            let expected = model::explain(scenario, &corrected, actual);
            if expected.transcript.halt.is_none() && differences(&expected).is_empty() {
                verdict.defects = expected.defects();
                return;
            }
            tried.push(corrected.clone());
            queue.push_back((corrected, expected.defects()));
        }
    }
    verdict.note_differences(Standard::Engine(profiles.default), uncorrected);
}
