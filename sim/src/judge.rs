//! The one judge: whether a case passes, and if not, every reason why.
//!
//! A case is held to its own checks, and to an expected transcript: the user's snapshot, or else
//! the engine's, as far as the engine can follow the scenario. Against the engine, a server that
//! has corrected one of its profile's defects passes too.

pub mod basics;
pub mod cause;
pub mod check;
pub mod compare;
pub mod diff;
pub(crate) mod evidence;
pub mod explain;
pub(crate) mod matching;
pub mod played;
pub mod realtime;
#[cfg(test)]
pub(crate) mod tests;
pub mod trials;
mod verdict;

use ttlsim_engine::{Profile, Release};

use self::compare::Leniency;
use self::explain::{Fit, Misfit, Switches};
pub use self::verdict::{Excerpt, Failure, Skip, Standard, Verdict};
use crate::model::{self, Modelled, Profiles};
use crate::run::runner;
use crate::run::target::{Aspect, Limit, OLDEST_CURRENT, Target, profile_for};
use crate::scenario::Scenario;
use crate::scenario::action::NodeId;
use crate::suite::snapshot::Snapshot;
use crate::suite::{Case, Stored};

/// A profile with its name as the user spelled it.
pub type NamedProfile = (String, Profile);

/// What the user asked of a run.
#[derive(Clone, Debug, Default)]
pub struct Judge {
    /// The behaviour to expect, whatever the target says it is.
    pub profile: Option<NamedProfile>,
    /// Whether to take new snapshots rather than compare with the old.
    pub update: bool,
    pub error_codes: bool,
}

impl Judge {
    /// The snapshot that a target of this profile is held to: one taken under that profile, or else
    /// the plain one. Only `--profile` sets the plain one aside.
    fn snapshot<'c>(&self, case: &'c Case, target: (&str, Profile)) -> Option<&'c Stored> {
        match &self.profile {
            Some((spelling, profile)) => case.snapshot(Some((spelling, *profile))),
            None => case.snapshot(Some(target)).or(case.snapshot(None).filter(|_| !case.built_in)),
        }
    }

    /// The same for a server. The suite's snapshots would hold it to its release's defects.
    pub(crate) fn server_snapshot<'c>(&self, case: &'c Case, of: Profile) -> Option<&'c Stored> {
        self.snapshot(case, ("", of)).filter(|_| !case.built_in)
    }

    /// Why the case does not apply to nodes of these releases, if it does not.
    pub fn exclusion(&self, case: &Case, release_of: impl Fn(NodeId) -> Release) -> Option<Skip> {
        let requires = &case.scenario.requires;
        let mut releases = (0..=case.scenario.setup.replicas).map(|n| release_of(NodeId(n)));
        if !releases.all(|release| requires.admits(release)) {
            return Some(Skip::Requires(requires.to_string()));
        }
        // The suite takes today's commands for granted, except where it is about a historic release.
        let profile = Profile::nearest(release_of(NodeId::PRIMARY));
        let for_it = || case.snapshots.iter().any(|stored| stored.snapshot.profile == profile);
        (case.built_in && profile.is_historic() && !for_it())
            .then(|| Skip::Requires("a current release".to_owned()))
    }

    /// The same for a server that claims these releases. Other products claim ancient versions of
    /// Redis, so such a claim cannot empty the suite: the server gets the cases of the oldest current
    /// release, and the rest count as left out by its limits.
    pub(crate) fn server_exclusion(
        &self,
        case: &Case,
        claim_of: impl Fn(NodeId) -> Release,
    ) -> Option<Skip> {
        let claim = claim_of(NodeId::PRIMARY);
        match &self.profile {
            Some((_, profile)) => self.exclusion(case, |_| profile.release()),
            None if case.built_in && claim < OLDEST_CURRENT => {
                let skip = self.exclusion(case, |_| profile_for(claim).release())?;
                let is_newer = self.exclusion(case, |_| Profile::default().release()).is_none();
                Some(if is_newer { Skip::Limit(Limit::OldClaim(claim)) } else { skip })
            }
            None => self.exclusion(case, claim_of),
        }
    }

    /// Judges a case on the engine. `engine` is the profile that the target names, and `nodes` are
    /// those with a profile of their own.
    pub fn on_engine(
        &self,
        case: &Case,
        engine: Option<&NamedProfile>,
        nodes: &[(NodeId, Profile)],
    ) -> Verdict {
        let scenario = &case.scenario;
        let named = self.profile.as_ref().or(engine).map(|(name, profile)| (&**name, *profile));
        // A snapshot is replayed under its own profile, which a newer default does not change.
        let replayed = case.snapshot(named).map(|stored| stored.snapshot.profile);
        let default = replayed.or(named.map(|named| named.1)).unwrap_or_default();
        let profiles = Profiles { nodes: nodes.to_vec(), ..default.into() };
        if let Some(reason) = self.exclusion(case, |id| profiles.of(id).release()) {
            return Verdict::skip(reason, default);
        }
        let (modelled, leniency) = (model::predict(scenario, &profiles), Leniency::default());
        let defects = modelled.defects();
        let mut verdict = Verdict::of_checks(scenario, modelled.transcript, &leniency, default);
        // The suite's snapshots are of deployments of one release.
        let mixed = (0..=scenario.setup.replicas).any(|n| profiles.of(NodeId(n)) != default);
        let stored = case.snapshot(named).or_else(|| self.snapshot(case, ("", default)));
        match stored.filter(|_| !(case.built_in && mixed)) {
            _ if verdict.transcript.is_too_large() => {}
            _ if self.update => {
                take_snapshot(case, stored, named.map(|named| named.0), &mut verdict)
            }
            Some(stored) if stored.snapshot.text == verdict.transcript.text(scenario) => {}
            Some(stored) => {
                compare_with_snapshot(scenario, stored, &profiles, &leniency, &mut verdict)
            }
            None if verdict.skipped.is_none() && !scenario.has_checks() => {
                verdict.fail(Failure::AssertsNothing)
            }
            None => {}
        }
        verdict.snapshot_set_aside = self.sets_aside(case, stored);
        Verdict { defects: if verdict.skipped.is_none() { defects } else { Vec::new() }, ..verdict }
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
        let profile = profiles.default;
        if let Some(reason) = self.server_exclusion(case, |id| server.release(id)) {
            return Verdict::skip(reason, profile);
        }
        let (predicted, stored) =
            (model::predict(scenario, &profiles), self.server_snapshot(case, profile));
        if predicted.transcript.is_too_large() {
            return Verdict::of_checks(
                scenario,
                predicted.transcript,
                &Leniency::default(),
                profile,
            );
        }
        if let Some(why) = &predicted.transcript.halt
            && !(scenario.has_checks() || stored.is_some() || self.update)
        {
            let failures = vec![Failure::ServerOnlyWithoutChecks(why.to_string())];
            return Verdict { failures, profile, ..Verdict::default() };
        }
        let transcript = runner::run(scenario, server);
        let leniency = Leniency { blind: server.blind_spots(), error_codes: self.error_codes };
        let mut verdict = Verdict::of_checks(scenario, transcript, &leniency, profile);
        if stored.is_some() || self.update || !predicted.transcript.entries.is_empty() {
            verdict.uncompared = leniency.blind.all().collect();
        }
        match stored {
            _ if verdict.transcript.is_too_large() => {}
            _ if self.update => {
                model::settle(scenario, &profiles, &mut verdict.transcript);
                let label = self.profile.as_ref().map(|(spelling, _)| spelling.as_str());
                take_snapshot(case, stored, label, &mut verdict);
            }
            Some(stored) => {
                compare_with_snapshot(scenario, stored, &profiles, &leniency, &mut verdict)
            }
            None => compare_with_model(scenario, predicted, profiles, &leniency, &mut verdict),
        }
        if verdict.skipped.is_some() {
            (verdict.uncompared, verdict.defects) = Default::default();
        }
        Verdict { snapshot_set_aside: self.sets_aside(case, stored), ..verdict }
    }

    fn sets_aside(&self, case: &Case, binding: Option<&Stored>) -> bool {
        binding.is_none() && !self.update && !case.built_in && case.snapshot(None).is_some()
    }
}

/// `label` is the `P` of `STEM@P.snap`, for a case that has no such snapshot yet.
fn take_snapshot(case: &Case, stored: Option<&Stored>, label: Option<&str>, verdict: &mut Verdict) {
    if verdict.passed() {
        // A snapshot without the target's events would later claim that there were none.
        verdict.skipped = verdict.uncompared.first().map(|blind| {
            Skip::Limit(Limit::Other(format!("a snapshot needs the target's {blind}")))
        });
    }
    let stored = stored.filter(|stored| stored.label.is_some() || label.is_none());
    let snapshot = Snapshot::of(&case.scenario, &verdict.transcript, verdict.profile);
    if verdict.passed() && stored.is_none_or(|stored| stored.snapshot != snapshot) {
        let path = stored.map_or_else(|| case.snapshot_path(label), |stored| stored.path.clone());
        verdict.snapshot = Some((path, snapshot));
    }
}

/// A snapshot that is what the engine predicts stands for every run that the engine would explain.
/// Any other, of a server-only scenario or from a server with its own ways, is compared as text.
fn compare_with_snapshot(
    scenario: &Scenario,
    Stored { path, snapshot, .. }: &Stored,
    claimed: &Profiles,
    leniency: &Leniency,
    verdict: &mut Verdict,
) {
    let (standard, profiles) = (Standard::Snapshot(path.clone()), snapshot.profile.into());
    let is_recorded = |aspect| snapshot.records(aspect);
    let predicted = model::predict(scenario, &profiles);
    if predicted.transcript.halt.is_none() && predicted.transcript.text(scenario) == snapshot.text {
        let expected = model::follow(predicted, scenario, &profiles, &verdict.transcript);
        return compare_with_run(scenario, standard, &expected, leniency, is_recorded, verdict);
    }
    model::settle(scenario, claimed, &mut verdict.transcript);
    let blocks = snapshot.blocks();
    let mut differences = leniency.differences_from_text(scenario, &blocks, &verdict.transcript);
    differences.retain(|difference| is_recorded(difference.spot.aspect));
    verdict.fail_on(standard, differences, leniency, |actual, step| {
        [blocks.get(step).copied().unwrap_or_default().to_owned(), actual.block(scenario, step)]
    });
}

/// Tries the profile as it is, and then with defects corrected.
fn compare_with_model(
    scenario: &Scenario,
    predicted: Modelled,
    profiles: Profiles,
    leniency: &Leniency,
    verdict: &mut Verdict,
) {
    let (actual, standard) = (&verdict.transcript, Standard::Engine(profiles.default));
    let expected = model::follow(predicted, scenario, &profiles, actual);
    let start = Fit { profiles, misfit: Misfit::of(&expected, actual, leniency) };
    let Fit { misfit, .. } = explain::closest(start, Switches::Corrections, |corrected| {
        Misfit::of(&model::explain(scenario, corrected, actual), actual, leniency)
    });
    match misfit.spots[..] {
        [] => verdict.defects = misfit.defects,
        _ => compare_with_run(scenario, standard, &expected, leniency, |_| true, verdict),
    }
}

fn compare_with_run(
    scenario: &Scenario,
    standard: Standard,
    expected: &Modelled,
    leniency: &Leniency,
    is_recorded: impl Fn(Aspect) -> bool,
    verdict: &mut Verdict,
) {
    let mut differences = leniency.differences(&expected.transcript, &verdict.transcript);
    differences.retain(|difference| is_recorded(difference.spot.aspect));
    if differences.is_empty() {
        verdict.defects = expected.defects();
    }
    verdict.fail_on(standard, differences, leniency, |actual, step| {
        [&expected.transcript, actual].map(|side| side.block(scenario, step))
    });
}
