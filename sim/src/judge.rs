//! The one judge: whether a case passes, and if not, every reason why.
//!
//! A case is held to its own checks, and to an expected transcript: the user's snapshot, or else
//! the engine's, as far as the engine can follow the scenario. Against the engine, a server that
//! has corrected one of its profile's defects passes too.

pub mod basics;
pub mod check;
pub mod compare;
pub mod diff;
pub(crate) mod evidence;
pub mod explain;
pub mod fit;
mod instant;
pub mod lacks;
pub(crate) mod matching;
pub mod played;
pub mod realtime;
#[cfg(test)]
pub(crate) mod tests;
pub mod undriven;
mod verdict;

use std::sync::Arc;

use ttlsim_engine::{Profile, Release, Reply};

use self::compare::Leniency;
use self::explain::{Fit, Misfit, Switches};
use self::lacks::Lacks;
pub use self::verdict::{Excerpt, Failure, Skip, Standard, Verdict};
use crate::model::{self, Modelled, Profiles};
use crate::run::runner;
use crate::run::target::{
    Aspect, BlindSpots, Limit, OLDEST_CURRENT, Target, TargetError, profile_for,
};
use crate::run::transcript::Transcript;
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
    /// The server's profile, if its target file names one or it has been [fitted](fit). Otherwise
    /// the server is held to the release that it claims to be.
    pub server_profile: Option<Profile>,
    pub lacks: Arc<Lacks>,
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
        // A snapshot of a fitted server records the release that it is most like.
        self.snapshot(case, ("", Profile::nearest(of.release()))).filter(|_| !case.built_in)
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

    /// The profile that a server which claims this release is held to.
    pub fn profile_of(&self, claim: Release) -> Profile {
        self.profile
            .as_ref()
            .map(|asked| asked.1)
            .or(self.server_profile)
            .unwrap_or(profile_for(claim))
    }

    /// Why the case does not apply to a server that claims these releases, if it does not.
    ///
    /// A claim never removes a built-in case from a fitted server. The case applies if its checks hold
    /// on the engine under the fitted profile, whichever releases its `requires` names.
    pub(crate) fn server_exclusion(
        &self,
        case: &Case,
        claim_of: impl Fn(NodeId) -> Release,
    ) -> Option<Skip> {
        let (scenario, claim) = (&case.scenario, claim_of(NodeId::PRIMARY));
        let profile = self.profile_of(claim);
        if !profile.is_fitted() && (self.profile.is_some() || self.server_profile.is_some()) {
            return self.exclusion(case, |_| profile.release());
        } else if !profile.is_fitted() || !case.built_in {
            return self.exclusion(case, claim_of);
        }
        let requires = &scenario.requires;
        if !Profile::current().any(|one| requires.admits(one.release())) {
            return Some(Skip::Requires(requires.to_string()));
        } else if requires.0.is_empty() {
            return None;
        }
        let run = model::predict(scenario, &profile.into()).transcript;
        let Some(unmet) = check::unmet(scenario, &run, &Leniency::default()).into_iter().next()
        else {
            // Past the model nothing says whether the checks are meant for this server.
            // Nor does the engine model how often a release reads its clock in a command.
            let is_modelled = run.halt.is_none() && scenario.timed_step().is_none();
            let is_meant =
                is_modelled || requires.admits(claim) || requires.admits(profile.release());
            return (!is_meant).then(|| Skip::Requires(requires.to_string()));
        };
        // Where the profile refuses a step, it is an option that the server lacks.
        let step = &scenario.steps[unmet.step];
        let is_refused = matches!(run.entries[unmet.step].seen.reply, Some(Reply::Error(_)))
            && !step.checks.as_ref().is_some_and(|checks| checks.expects_error());
        let refused = step.action.call().filter(|_| is_refused);
        Some(match refused.and_then(|call| lacks::missing_from(profile, call)) {
            Some(name) => skip_for(case, claim, Limit::Lacks(name)),
            None => Skip::Requires(requires.to_string()),
        })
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
        let named = self.profile.as_ref().map(|asked| asked.1).or(self.server_profile);
        named.map_or_else(|| Profiles::claimed_by(server, scenario), Profiles::from)
    }

    /// Judges a case on a server whose clock is held.
    pub fn on_server(&self, case: &Case, server: &mut dyn Target) -> Verdict {
        let scenario = &case.scenario;
        let mut profiles = self.profiles(scenario, server);
        if let Some(reason) = self.server_exclusion(case, |id| server.release(id)) {
            return Verdict::skip(reason, profiles.default);
        }
        let (claim, profile) = (server.release(NodeId::PRIMARY), profiles.default);
        // Text that is not the engine's cannot allow for a server's own cycle.
        let is_text = |stored: &Stored| predicted_by_engine(scenario, &stored.snapshot).is_none();
        let is_exact = server.own_cycle().is_none()
            || self.update
            || self.server_snapshot(case, profile).is_some_and(is_text);
        let blind = match is_exact {
            true => server.blind_spots(),
            false => undriven::prepare(scenario, server, &mut profiles),
        };
        self.on_run(case, profiles.clone(), claim, blind, |predicted| {
            let mut transcript = instant::play(scenario, &profiles, &self.lacks, server);
            let run = &mut |probe: &Scenario| runner::run(probe, server);
            self.lacks.cut(scenario, profile, predicted, &mut transcript, run);
            transcript
        })
    }

    /// Judges the run that `play` makes on a server, if one is needed. It is given the engine's.
    fn on_run(
        &self,
        case: &Case,
        profiles: Profiles,
        claim: Release,
        blind: BlindSpots,
        play: impl FnOnce(&Transcript) -> Transcript,
    ) -> Verdict {
        let (scenario, profile) = (&case.scenario, profiles.default);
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
            if let (TargetError::Unmodelled(what), true) = (why, case.is_generated()) {
                // A generated case can meet a fatal defect of one release.
                return Verdict::skip(Skip::ServerOnly(what.clone()), profile);
            }
            let failures = vec![Failure::ServerOnlyWithoutChecks(why.to_string())];
            return Verdict { failures, profile, ..Verdict::default() };
        }
        let transcript = play(&predicted.transcript);
        let leniency = Leniency { blind, error_codes: self.error_codes };
        let excused =
            undriven::excused(scenario, &profiles, &predicted.transcript, &transcript, &leniency);
        let mut verdict =
            Verdict::of_checks_except(scenario, transcript, &leniency, profile, &excused);
        let cycle = profiles.cycle;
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
        if let Some(skip) = verdict.skipped.take() {
            (verdict.uncompared, verdict.defects) = Default::default();
            verdict.skipped = Some(match skip {
                Skip::Limit(limit) if profile.is_fitted() => skip_for(case, claim, limit),
                skip => skip,
            });
        }
        // A defect that changes only what the target hides has not shown.
        verdict.defects.retain(|&defect| {
            let corrected = model::explain(
                scenario,
                &Profiles { cycle, ..profile.without(defect).into() },
                &verdict.transcript,
            );
            leniency.spots(&corrected.transcript, &verdict.transcript).next().is_some()
        });
        Verdict { snapshot_set_aside: self.sets_aside(case, stored), ..verdict }
    }

    fn sets_aside(&self, case: &Case, binding: Option<&Stored>) -> bool {
        binding.is_none() && !self.update && !case.built_in && case.snapshot(None).is_some()
    }
}

/// It is no limit of a server's to lack what the current release that it claims to be lacks too.
fn skip_for(case: &Case, claim: Release, limit: Limit) -> Skip {
    let requires = &case.scenario.requires;
    match limit {
        Limit::Lacks(_) if claim >= OLDEST_CURRENT && !requires.admits(claim) => {
            Skip::Requires(requires.to_string())
        }
        limit => Skip::Limit(limit),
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

/// The engine's run, if the snapshot is its text.
fn predicted_by_engine(scenario: &Scenario, snapshot: &Snapshot) -> Option<Modelled> {
    let predicted = model::predict(scenario, &snapshot.profile.into());
    let Modelled { transcript, .. } = &predicted;
    (transcript.halt.is_none() && transcript.text(scenario) == snapshot.text).then_some(predicted)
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
    let standard = Standard::Snapshot(path.clone());
    let profiles = Profiles { cycle: claimed.cycle, ..snapshot.profile.into() };
    let is_recorded = |aspect| snapshot.records(aspect);
    if let Some(predicted) = predicted_by_engine(scenario, snapshot) {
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
