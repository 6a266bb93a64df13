//! `ttlsim explore`, on programs in Python and Node.js.
#![cfg(target_os = "linux")]

use std::path::Path;

use crate::prerequisites::node_project;
use crate::support::{Ran, Workdir, python, real_server};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// Applications that both languages have, each with the sentence of its race.
const RACES: [(&str, &str); 3] = [
    ("get_then_incr", "If `hits:ada` expires between GET and INCR, it is left without a timeout."),
    ("incr_then_expire", "If the application dies between INCR and EXPIRE, `hits:"),
    (
        "check_then_delete",
        "If the lease on `lock:report` lapses between GET and DEL and a rival takes it, DEL deletes the rival's lock.",
    ),
];
const CORRECTED: [&str; 2] = ["counter_in_a_transaction", "delete_in_a_script"];

fn explore(workdir: &Workdir, options: &str, application: &str) -> Ran {
    workdir
        .line(&format!("explore {options} -- {:?} -B {FIXTURES}/races.py {application}", python()))
}

/// Asserts that there is one race, and that its scenario is short and replays on the engine and on Redis.
#[track_caller]
fn finds(workdir: &Workdir, ran: &Ran, sentence: &str) {
    ran.exits(1).says("1 race with").says(sentence);
    assert!(
        ran.stdout.lines().filter(|line| line.starts_with("    +")).count() <= 8,
        "{}",
        ran.stdout
    );
    for target in ["engine", "redis-8.8.0"] {
        workdir
            .line(&format!("run races --target {target}"))
            .exits(0)
            .closes_with("1 passed, 0 failed, 0 skipped");
    }
}

#[test]
fn the_races_of_python_programs_are_found() {
    let more = [
        ("among_many_keys", "If `hits:7` expires between SET and GET"),
        ("counter_in_another_database", "`hits:ada` in database 3 is left without a timeout"),
        ("blind_renewal", "PEXPIRE extends the rival's lock."),
        ("field_counter", "If the field `calls` of `quota` expires between HEXISTS and HINCRBY"),
    ];
    for (application, sentence) in RACES.into_iter().chain(more) {
        let workdir = Workdir::new();
        finds(&workdir, &explore(&workdir, "", application), sentence);
    }
}

#[test]
fn corrected_programs_and_libraries_have_none() {
    for application in CORRECTED.into_iter().chain(["library_lock", "library_limits"]) {
        let workdir = Workdir::new();
        explore(&workdir, "", application).exits(0).says("no race with");
        assert!(!workdir.path().join("races").exists());
    }
}

#[test]
fn the_races_of_node_programs_are_found_and_none_in_their_corrections() {
    let project = node_project();
    std::fs::copy(format!("{FIXTURES}/races.mjs"), project.join("races.mjs")).unwrap();
    let line = |application| {
        format!("explore -- {0}/node/bin/node {0}/races.mjs {application}", project.display())
    };
    for (application, sentence) in RACES {
        let workdir = Workdir::new();
        finds(&workdir, &workdir.line(&line(application)), sentence);
    }
    CORRECTED
        .into_iter()
        .for_each(|application| _ = Workdir::new().line(&line(application)).exits(0));
}

#[test]
fn a_real_server_shows_the_same_races() {
    real_server("valkey-9.1.0");
    for (application, sentence) in RACES {
        let workdir = Workdir::new();
        finds(&workdir, &explore(&workdir, "--target valkey-9.1.0", application), sentence);
    }
}

#[test]
fn like_points_are_tried_once_and_keys_can_be_excluded() {
    explore(&Workdir::new(), "--exclude hits:*", "get_then_incr")
        .exits(0)
        .closes_with("no race with 5 faults at 400 points");
}

#[test]
fn a_check_of_the_user_is_held_after_each_run() {
    let sum = "steps:\n  - {cmd: MGET a b, expect: {one_of: [[10, 0], [5, 5]]}}\n";
    let workdir =
        Workdir::with("sum.yaml", sum).and("wrong.yaml", "steps: [{cmd: GET a, expect: 9}]");
    let sentence =
        "dies between DECRBY and INCRBY, the check at sum.yaml:2 fails: `MGET a b` gives";
    finds(&workdir, &explore(&workdir, "--check sum.yaml", "transfer"), sentence);
    explore(&workdir, "--check wrong.yaml", "transfer")
        .exits(2)
        .says("wrong.yaml:1: the check fails without any fault");
    workdir.write("events.yaml", "steps: [{cmd: GET a, events: []}]");
    explore(&workdir, "--check events.yaml", "transfer")
        .exits(2)
        .says("events.yaml:1: `--check` takes");
}

#[test]
fn what_could_not_be_tried_is_no_pass() {
    let workdir = Workdir::new();
    explore(&workdir, "", "unrepeatable")
        .exits(5)
        .says("does not repeat itself")
        .says("was GET at first, and then EXISTS");
    explore(&workdir, "--timeout 3s", "waits_for_its_key")
        .exits(5)
        .says("1 run did not end within 3s");
    explore(&workdir, "", "no_such_application").exits(4).says("never connected").says("KeyError");
    workdir.line("explore -- no-such-program").exits(2).says("not an executable file");
    let fails = "import os, redis; redis.from_url(os.environ['REDIS_URL']).get('a'); exit(3)";
    workdir
        .ttlsim(&["explore", "--", python().to_str().unwrap(), "-c", fails])
        .exits(2)
        .says("fails without any fault");
}

#[test]
fn the_page_shows_what_the_navigation_example_gives() {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs");
    let (page, example) = (
        std::fs::read_to_string(docs.join("exploring.md")).unwrap(),
        docs.join("examples/navigation.py"),
    );
    assert!(page.contains(&std::fs::read_to_string(&example).unwrap()));
    for (option, code) in [("", 1), ("--multi", 0)] {
        let ran = Workdir::new().line(&format!("explore -- {:?} {example:?} {option}", python()));
        assert!(page.contains(&ran.exits(code).stdout), "{}", ran.stdout);
    }
}
