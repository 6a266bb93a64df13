//! Each built-in case as a test of its own: its checks, and through insta, each of its snapshots.

use std::path::Path;

use libtest_mimic::{Arguments, Failed, Trial};
use ttlsim_sim::judge::check;
use ttlsim_sim::judge::compare::Leniency;
use ttlsim_sim::model;
use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::suite::snapshot::Snapshot;
use ttlsim_sim::suite::{self, Case};

fn main() {
    let cases = suite::load_built_in(ttlsim_cases::FILES).unwrap();
    assert!(!cases.is_empty(), "no case is built in");
    let trials = cases.into_iter().map(|case| Trial::test(case.id(), move || replay(&case)));
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit();
}

fn replay(case: &Case) -> Result<(), Failed> {
    let scenario = &case.scenario;
    assert!(scenario.has_checks(), "a case needs checks of its own");
    // A server that hides these effects must not score for the topics that are about them.
    let mut checks = scenario.steps.iter().filter_map(|step| step.checks.as_deref());
    if case.path.starts_with("cases/events") {
        assert!(checks.any(|checks| checks.events.is_some()), "no step checks `events`");
    } else if case.path.starts_with("cases/propagation") {
        assert!(checks.any(|checks| checks.propagates.is_some()), "no step checks `propagates`");
    }
    if case.snapshots.is_empty() {
        return match model::predict(scenario, &model::Profiles::default()).transcript.halt {
            Some(TargetError::Unmodelled(_)) => Ok(()),
            _ => Err("a case that the engine models needs a snapshot: run it with --update".into()),
        };
    }
    for stored in &case.snapshots {
        let profile = stored.snapshot.profile;
        assert!(scenario.requires.admits(profile.release()), "the case excludes {profile}");
        let transcript = model::predict(scenario, &profile.into()).transcript;
        assert_eq!(transcript.halt, None);
        assert_eq!(check::unmet(scenario, &transcript, &Leniency::default()), []);

        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(stored.path.strip_prefix("cases")?);
        let name = path.file_stem().unwrap().to_str().unwrap();
        insta::with_settings!({
            snapshot_path => path.parent().unwrap(),
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(name, Snapshot::of(scenario, &transcript, profile).body());
        });
    }
    Ok(())
}
