//! `ttlsim run`: reports, snapshots and exit codes.

use std::collections::BTreeSet;

use ttlsim_sim::judge::Judge;
use ttlsim_sim::model;
use ttlsim_sim::scenario::read;
use ttlsim_sim::suite::snapshot::Snapshot;
use ttlsim_sim::suite::{self, Case};

use crate::support::{RELEASES, Ran, Workdir, run, run_whole_suite};

const UNCHECKED: &str = "steps:\n  - SET k v EX 100\n  - advance: 1s\n  - TTL k\n";
const PASSING: &str = "steps: [{cmd: TTL k, expect: -2}]\n";
const FAILING: &str = "steps: [{cmd: TTL k, expect: -1}]\n";

/// Asserts that the built-in suite exits with 0, and that exactly the expected cases pass.
fn passes_exactly(target: &str, options: &[&str], is_expected: impl Fn(&Case) -> bool) {
    let (ran, report) = run_whole_suite(target, options);
    ran.exits(0);
    let passed =
        report["scenarios"].as_array().unwrap().iter().filter(|one| one["status"] == "passed");
    let passed = passed.map(|one| one["id"].as_str().unwrap().to_owned());
    let (passed, generated): (BTreeSet<_>, _) =
        passed.partition(|id| id.starts_with("cases/") && !id.contains('+'));
    // Only a fatal defect of the release keeps it from a generated case that is meant for it.
    for one in report["scenarios"].as_array().unwrap() {
        let reason = one["reason"].as_str().filter(|_| target != "engine").unwrap_or("requires");
        assert!(reason.starts_with("requires") || reason.contains("the fatal defect"), "{one}");
    }
    assert_eq!(generated.len() > 3 * passed.len(), target != "engine");
    let cases = suite::load_built_in(ttlsim_cases::FILES).unwrap();
    let expected = cases.iter().filter(|case| is_expected(case)).map(Case::id).collect();
    assert_eq!(&passed ^ &expected, BTreeSet::new(), "on {target} {options:?}");
}

#[test]
fn the_built_in_suite_passes_on_the_engine_under_every_profile() {
    Workdir::new().line("run").exits(0).says(" passed, 0 failed, ");
    for profile in ttlsim_engine::Profile::all() {
        passes_exactly("engine", &["--profile", &profile.to_string()], |case| {
            Judge::default().exclusion(case, |_| profile.release()).is_none()
                && model::predict(&case.scenario, &profile.into()).transcript.halt.is_none()
        });
    }
}

#[cfg(target_os = "linux")]
#[test]
fn each_of_ten_releases_passes_exactly_the_cases_that_admit_it() {
    for name in RELEASES {
        passes_exactly(name, &[], |case| case.scenario.requires.admits(name.parse().unwrap()));
    }
}

#[test]
fn every_failure_is_shown_with_its_place() {
    let workdir = Workdir::with("a.yaml", UNCHECKED);
    workdir.line("run a.yaml --update").exits(0);
    workdir.write(
        "a.yaml",
        "name: wrong three times
steps:
  - {cmd: SET k v EX 101, events: [set k]}
  - advance: 1s
  - {cmd: TTL k, expect: 99}
  - INCR k
",
    );
    workdir.write("b.yml", UNCHECKED);
    insta::assert_snapshot!(workdir.line("run a.yaml b.yml").exits(1).stdout);
}

#[test]
fn a_diff_is_coloured_where_colour_is_wanted() {
    let workdir = Workdir::with("a.yaml", UNCHECKED);
    workdir.line("run a.yaml --update").exits(0);
    workdir.write("a.yaml", UNCHECKED.replace("1s", "2s"));
    let mut command = workdir.command(&["run", "a.yaml"]);
    let ran = Ran::of(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"));
    ran.exits(1).says("\x1b[31m- +1.000s").says("\x1b[32m+ +2.000s");
}

#[test]
fn update_writes_only_what_holds_and_only_once() {
    let workdir = Workdir::with("good.yaml", UNCHECKED).and("bad.yaml", FAILING);
    workdir.line("run . --update").exits(1).says("wrote 1 snapshot");
    assert!(!workdir.path().join("snapshots/bad.snap").exists());
    assert_eq!(workdir.read("good.yaml"), UNCHECKED);
    assert!(!workdir.line("run good.yaml --update").exits(0).stdout.contains("wrote"));
    workdir.line("run good.yaml").exits(0).closes_with("1 passed, 0 failed, 0 skipped");
    workdir.write("good.yaml", UNCHECKED.replace("  - TTL k\n", ""));
    workdir.line("run good.yaml").exits(1).says("- +1.000s    primary  TTL k -> 99");
}

#[test]
fn a_snapshot_counts_only_under_its_own_profile() {
    let workdir = Workdir::with("a.yaml", UNCHECKED);
    workdir.line("run a.yaml --update").exits(0);
    workdir.line("run a.yaml --profile redis-8.8").exits(0);
    workdir.line("run a.yaml --profile redis-6.2").exits(1).says("asserts nothing");
    workdir.line("run a.yaml --profile redis-6.2 --update").exits(0);
    workdir.line("run a.yaml --target engine:redis-6.2.6").exits(0);

    let old = workdir.read("snapshots/a@redis-6.2.snap");
    assert!(old.contains("propagates SET k v PX 100000"));
    workdir.write("snapshots/a.snap", old);
    workdir.line("run a.yaml").exits(0);
}

/// Whatever else changes, this file must keep passing.
#[test]
fn a_snapshot_of_format_1_opens_however_it_was_saved() {
    let stored = "---
source: ttlsim
---
# ttlsim transcript, format 1, profile redis-7.2.11
+0.000s    primary  SET k v EX 100 -> OK
                      event set k
                      event expire k
                      propagates SET k v PXAT 1700000100000
+1.000s    all      advance 1s
+1.000s    primary  TTL k -> 99
";
    let from_windows = format!("\u{feff}{}\r\n", stored.replace('\n', "\r\n"));
    for snapshot in [stored, &from_windows] {
        Workdir::with("a.yaml", UNCHECKED).and("snapshots/a.snap", snapshot).line("run .").exits(0);
    }
    let newer = stored.replace("format 1", "format 3");
    let ran = Workdir::with("a.yaml", UNCHECKED).and("snapshots/a.snap", &newer).line("run .");
    ran.exits(2).says("a.snap:4: snapshot format 3 needs a newer ttlsim");
}

#[test]
fn insta_and_the_binary_read_each_others_snapshots() {
    let workdir = Workdir::with("ours.yaml", UNCHECKED).and("theirs.yaml", UNCHECKED);
    workdir.line("run ours.yaml --update").exits(0);
    let scenario = &read::scenarios(UNCHECKED.as_bytes()).unwrap()[0];
    let transcript = model::predict(scenario, &Default::default()).transcript;
    let body = Snapshot::of(scenario, &transcript, Default::default()).body();

    // Whether insta writes is decided by the environment, so that half runs in a child process.
    if let Some(folder) = std::env::var_os("SNAPSHOTS_FOR_INSTA") {
        return insta::with_settings!({snapshot_path => folder, prepend_module_to_snapshot => false}, {
            insta::assert_snapshot!(std::env::var("NAME_FOR_INSTA").unwrap(), body);
        });
    }
    let insta_passes = |name: &str, update: &str| {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", "run::insta_and_the_binary_read_each_others_snapshots"]);
        child.env("SNAPSHOTS_FOR_INSTA", workdir.path().join("snapshots"));
        child.env("INSTA_WORKSPACE_ROOT", workdir.path()).env_remove("INSTA_FORCE_PASS");
        Ran::of(child.env("NAME_FOR_INSTA", name).env("INSTA_UPDATE", update)).code == 0
    };
    assert!(insta_passes("ours", "no"));
    assert!(!insta_passes("theirs", "no"));
    assert!(insta_passes("theirs", "always"));
    workdir.line("run theirs.yaml").exits(0);
    workdir
        .write("snapshots/theirs.snap", workdir.read("snapshots/theirs.snap").replace("99", "98"));
    workdir.line("run theirs.yaml").exits(1);
}

#[test]
fn documents_that_share_a_file_each_have_a_snapshot() {
    let file = format!("name: First one!\n{UNCHECKED}---\n{UNCHECKED}");
    let workdir = Workdir::with("a.yaml", &file).and("a.b.yaml", UNCHECKED);
    workdir.line("run . --update").exits(0).says("wrote 3 snapshots");
    assert_eq!(workdir.read("snapshots/a.first-one.snap"), workdir.read("snapshots/a.2.snap"));
    workdir.line("run a.yaml").closes_with("2 passed, 0 failed, 0 skipped");

    workdir.write("a.yaml", file.replace("First", "Renamed"));
    workdir.line("run a.yaml").exits(2).says("a.first-one.snap: this snapshot belongs to no");
    workdir.write("a.yaml", file.replace("---\n", "---\nname: first ONE\n"));
    std::fs::remove_file(workdir.path().join("snapshots/a.2.snap")).unwrap();
    workdir.line("run a.yaml").exits(2).says("would share the snapshot");
}

#[test]
fn every_bad_file_is_named_and_nothing_runs() {
    let workdir = Workdir::with("a.yaml", "steps:\n  - EXPIER k 1\n")
        .and("b.yaml", "steps: [advance: 5]")
        .and("c.yaml", PASSING);
    let ran = workdir.line("run a.yaml b.yaml c.yaml");
    ran.exits(2).says("a.yaml:2:5: no release has a command `EXPIER`; did you mean `EXPIRE`?");
    assert_eq!(ran.says("b.yaml:1:18: the duration `5` needs a unit").stdout, "");
    workdir.line("run missing.yaml").exits(2).says("missing.yaml: ");
}

#[test]
fn running_nothing_is_not_a_pass() {
    let workdir =
        Workdir::with("old.yaml", "requires: redis < 7\nsteps: [{cmd: PING, expect: PONG}]")
            .and("count.yaml", "tags: [Geo]\nsteps: [{cmd: PFCOUNT s, expect: 0}]");
    let ran = workdir.line("run .");
    ran.exits(4).says("requires redis < 7").says("the engine does not model PFCOUNT");
    ran.closes_with("0 passed, 0 failed, 2 skipped");
    workdir.line("run . --filter geo").closes_with("0 passed, 0 failed, 1 skipped");
    workdir.line("run . --filter nothing").exits(4);
    workdir.write("new.yaml", PASSING);
    workdir.line("run .").exits(0);
}

#[test]
fn the_report_is_the_same_for_any_number_of_jobs() {
    let workdir = Workdir::new();
    for n in 0..40 {
        workdir.write(&format!("{n:02}.yaml"), if n % 7 == 3 { FAILING } else { PASSING });
    }
    let run = |more: &[&str]| workdir.ttlsim(&[&["run", "."], more].concat());
    assert_eq!(
        run(&["-j", "1"]).closes_with("34 passed, 6 failed, 0 skipped").stdout,
        run(&["-j", "8"]).stdout
    );
    run(&["-j", "8", "--fail-fast"]).exits(1).closes_with("3 passed, 1 failed, 0 skipped");
}

#[test]
fn an_unmeasured_release_names_the_profile_that_it_takes() {
    let workdir = Workdir::with("a.yaml", PASSING);
    let ran = workdir.line("run a.yaml --profile redis-7.2.99");
    ran.exits(0)
        .says("redis-7.2.99 has not been measured: it takes the nearest profile, redis-7.2.11");
    assert!(!workdir.line("run a.yaml --profile redis-7.2").stdout.contains("measured"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_migration_that_changes_behaviour_fails_the_users_snapshot() {
    let (old, new) = ("redis-6.2.6", "redis-7.0.12");
    let workdir = Workdir::with("a.yaml", UNCHECKED);
    let run = |release, more: &[&str]| {
        workdir.ttlsim(&[&["run", "a.yaml", "-t", release], more].concat())
    };
    run(new, &[]).exits(0);
    run(old, &["--profile", "redis-7.0"]).exits(1);
    run(old, &["--update"]).exits(0).says("wrote 1 snapshot");
    run(old, &[]).exits(0);
    run(new, &[]).exits(1).says("PXAT 1700000100000");
    run(new, &["--profile", "redis-7.0"]).exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn a_server_only_scenario_is_judged_by_checks_that_it_must_have() {
    for (step, code) in
        [("{cmd: PFCOUNT s, expect: 0}", 0), ("{cmd: PFCOUNT s, expect: 1}", 1), ("PFCOUNT s", 2)]
    {
        run(&format!("steps: [{step}]"), "redis-8.8.0", &[]).exits(code);
    }
}

#[test]
fn profiles_shows_what_differs_between_two() {
    let workdir = Workdir::new();
    workdir
        .line("profiles")
        .exits(0)
        .says("redis-2.0.4")
        .says("valkey-9.1.0")
        .says("(the default)");
    let ran = workdir.line("profiles redis-6.2 redis-7.0");
    let (old, new) = ran.exits(0).stdout.split_once("\n\n").unwrap();
    assert!(
        old.contains("(defect)") && !old.contains("PEXPIRETIME") && new.contains("PEXPIRETIME")
    );
}
