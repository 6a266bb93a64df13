//! What users stored with the first release of each format still opens, and means the same.
//!
//! The files under `fixtures/format-N` were written by that release. They are never regenerated.

use std::path::Path;

use crate::support::Workdir;

fn copy_of_format_1() -> Workdir {
    copy_of("format-1")
}

fn copy_of(folder: &str) -> Workdir {
    let workdir = Workdir::new();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(folder);
    for entry in walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap) {
        if entry.file_type().is_file() {
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
            workdir.write(name, std::fs::read(entry.path()).unwrap());
        }
    }
    workdir
}

#[test]
fn snapshots_and_known_differences_of_format_1_still_bind() {
    let workdir = copy_of_format_1();
    let run = || workdir.line("run scenarios --known known.yaml");
    run().exits(0).closes_with("3 passed, 0 failed, 1 skipped");
    workdir.line("run scenarios/propagated.yaml --profile redis-6.2").exits(0);

    let name = "scenarios/snapshots/session.a-replica-is-promoted.snap";
    workdir.write(name, workdir.read(name).replace("event expire k", "event expire j"));
    run().exits(1).says("event expire j");
}

#[test]
#[cfg(target_os = "linux")]
fn a_known_file_of_format_1_still_accepts_the_server_that_it_was_written_for() {
    let target = crate::verdicts::wrong_server("refuse=SYNC");
    let ran =
        copy_of_format_1().ttlsim(&["run", "scenarios", "--known", "known.yaml", "-t", &target]);
    ran.exits(0).closes_with("1 passed, 0 failed, 3 skipped");
}

#[test]
#[cfg(target_os = "linux")]
fn a_snapshot_of_format_1_is_compared_on_what_it_recorded() {
    let workdir = crate::verdicts::workdir_with(&["dropped-push"]);
    let run = |more: &[&str]| workdir.ttlsim(&[&["run", ".", "-t", "redis-8.8.0"], more].concat());
    run(&["--update"]).exits(0);
    let stored = workdir.read("snapshots/dropped-push.snap");
    let lines = stored.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("push "));
    let without_pushes: String = lines.collect();
    workdir.write("snapshots/dropped-push.snap", &without_pushes);
    run(&[]).exits(1).says("invalidate");
    workdir.write("snapshots/dropped-push.snap", without_pushes.replace("format 2", "format 1"));
    run(&[]).exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn updating_a_known_file_of_format_1_keeps_its_reasons_and_comments() {
    let (workdir, target) = (copy_of_format_1(), crate::verdicts::wrong_server("refuse=SYNC"));
    let run = |more: &[&str]| {
        workdir
            .ttlsim(&[&["run", "scenarios", "--known", "known.yaml", "-t", &target], more].concat())
    };
    let old = workdir.read("known.yaml").replace("'TTL k: wrong reply: 9, not 10'", "ours # why");
    workdir.write("known.yaml", old);
    run(&[]).exits(0).says("--update-known");
    run(&["--update-known"]).exits(0).says("removed from fails: scenarios/wrong");
    let new = workdir.read("known.yaml");
    for part in ["version: 2", "# why\n", "reason: ours", "replicas cannot follow it"] {
        assert!(new.contains(part) && !new.contains("fails:"), "{part} in {new}");
    }
    assert!(!run(&[]).exits(0).said().contains("--update-known"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_known_file_of_format_2_still_accepts_the_server_that_it_was_written_for() {
    let target = crate::verdicts::wrong_server(
        "plain,errors,floor,persist=APPEND,refuse=GETEX,version=8.9.9",
    );
    let ran =
        copy_of("format-2").ttlsim(&["run", "scenarios", "--known", "known.yaml", "-t", &target]);
    ran.exits(0).closes_with("1 passed, 0 failed, 5 skipped");
}

#[test]
#[cfg(target_os = "linux")]
fn a_snapshot_that_has_a_scan_in_the_servers_order_still_binds() {
    let workdir = Workdir::with("a.yaml", "steps: [HSET h g 2 f 1, HSCAN h 0]");
    workdir.line("run a.yaml --update").exits(0);
    let sorted = workdir.read("snapshots/a.snap");
    for (stored, code) in [(r#""g", "2", "f", "1""#, 0), (r#""g", "1", "f", "2""#, 1)] {
        workdir.write("snapshots/a.snap", sorted.replace(r#""f", "1", "g", "2""#, stored));
        workdir.line("run a.yaml").exits(code);
        workdir.line("run a.yaml -t redis-8.8.0").exits(code);
    }
}
