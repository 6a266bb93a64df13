//! `ttlsim bisect` over lists of targets.

#[cfg(target_os = "linux")]
mod history;

use std::path::PathBuf;

use crate::support::{RELEASES, Ran, Workdir, real_server};

/// Redis 8.6 stores the key, and 8.8 does not.
pub const DEAD_ON_ARRIVAL: &str = "steps: [SET k v EXAT 1, DBSIZE]";

/// Scenarios, each with the releases that differ from the one before. Valkey propagates `UNLINK`
/// for `DEL`, so a scenario in which a key expires needs a check to be about anything else.
const KNOWN_CHANGES: &[(&str, &[&str])] = &[
    ("steps: [SET k v, EXPIRE k 18446744073709561, TTL k]", &["redis-7.0.0"]),
    ("steps: [SET k v, EXPIRE k 18446744073709561, {cmd: TTL k, expect: 9}]", &["redis-7.0.0"]),
    ("steps: [SET k v EX 0]", &["redis-7.0.0"]),
    (
        "active_expiry: off
steps: [SET k v PX 10, advance: 20ms, WATCH k, MULTI, {cmd: EXEC, expect: []}]",
        &["redis-7.0.0"],
    ),
    ("steps: [SET k v EX 100]", &["redis-7.0.0"]),
    (
        "active_expiry: off\nsteps: [SET k 1 PX 10, advance: 20ms, INCR k]",
        &["redis-7.0.0", "valkey-9.0.3"],
    ),
    (
        "steps: [SET k v PX 50, advance: 50ms, {cmd: DBSIZE, expect: 1}]",
        &["redis-8.6.0", "valkey-9.0.3"],
    ),
    ("steps: [SET k v EXAT 1, {cmd: DBSIZE, expect: 0}]", &["redis-8.8.0"]),
    (
        "steps: [HSET h f 1, HPEXPIRE h 10400 FIELDS 1 f, {cmd: HTTL h FIELDS 1 f, expect: [11]}]",
        &["redis-7.4.0", "valkey-9.0.3"],
    ),
    (
        "active_expiry: off
steps:
  [HSET h f 1 g 2, HPEXPIRE h 10 FIELDS 1 f, advance: 20ms, HGET h f, {cmd: HLEN h, expect: 1}]",
        &["redis-7.4.0", "valkey-9.0.3"],
    ),
    (
        "active_expiry: off
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - advance: 20ms
  - HEXPIRE h 60 FIELDS 1 f
  - {cmd: HGET h f, expect: null}",
        &["redis-7.4.0", "valkey-9.0.3"],
    ),
    (
        "replicas: 1
steps:
  - HSET h f 1
  - HEXPIRE h 60 FIELDS 1 f
  - HINCRBYFLOAT h f 0.5
  - {cmd: HTTL h FIELDS 1 f, node: replica, expect: [60]}",
        &["redis-7.4.0", "redis-7.4.7"],
    ),
];

impl Ran {
    /// The two sides of each change.
    fn changes(&self) -> Vec<(&str, &str)> {
        let lines = self.stdout.lines();
        lines
            .filter_map(|line| line.strip_prefix("changed between ")?.split_once(" and "))
            .collect()
    }
}

fn bisect(workdir: &Workdir, scenario: &str, args: &[&str]) -> Ran {
    workdir.write("case.yaml", scenario);
    workdir.ttlsim(&[&["bisect", "case.yaml"], args].concat())
}

fn places_known_changes(prefix: &str) {
    let targets = RELEASES.map(|release| format!("{prefix}{release}"));
    let targets = targets.each_ref().map(String::as_str);
    for (scenario, changed) in KNOWN_CHANGES {
        let pairs = targets.array_windows().map(|&[a, b]| (a, b));
        let expected: Vec<_> =
            pairs.filter(|(_, b)| changed.contains(&&b[prefix.len()..])).collect();
        let ran = bisect(&Workdir::new(), scenario, &targets);
        assert_eq!(ran.exits(0).changes(), expected, "{scenario}\n{}", ran.stdout);
    }
}

/// A script's body that runs a server with more arguments.
pub fn serving(binary: &std::path::Path, arguments: &str) -> String {
    format!("exec '{}' \"$@\" {arguments}", binary.display())
}

/// Makes `TOUCH nosave` end the server.
pub const FATAL_TOUCH: &str = "--rename-command TOUCH '' --rename-command SHUTDOWN TOUCH";

/// A script's body that runs each of two servers in turn.
fn alternating(workdir: &Workdir, [one, other]: &[PathBuf; 2]) -> String {
    let flag = workdir.path().join("flag");
    let (flag, one, other) = (flag.display(), serving(one, ""), serving(other, ""));
    format!("if mkdir '{flag}' 2>/dev/null; then {one}; fi; rmdir '{flag}'; {other}")
}

/// Two releases that differ on [`DEAD_ON_ARRIVAL`].
fn old_and_new() -> [PathBuf; 2] {
    ["redis-8.6.0", "redis-8.8.0"].map(real_server)
}

#[test]
fn known_changes_are_placed_on_profiles() {
    places_known_changes("engine:");
}

#[cfg(target_os = "linux")]
#[test]
fn known_changes_are_placed_on_real_servers() {
    places_known_changes("");
}

#[test]
fn a_change_comes_with_its_cause_and_diff_whatever_requires_says() {
    let scenario = "requires: [redis >= 8.8]\nsteps: [SET k v EX 0]";
    let ran = bisect(&Workdir::new(), scenario, &["engine:redis-6.2..engine:redis-8.8"]);
    assert_eq!(ran.exits(0).changes(), [("engine:redis-6.2.6", "engine:redis-7.0.0")]);
    ran.says("drops bare-command-names")
        .says("- +0.000s    primary  SET k v EX 0 -> (error) ERR invalid expire time in set\n")
        .says("+ +0.000s    primary  SET k v EX 0 -> (error) ERR invalid expire time in 'set'");
}

#[test]
fn a_behaviour_that_comes_back_is_shown_as_the_same() {
    let targets = ["engine:redis-7.2", "engine:redis-8.8", "engine:redis-7.4"];
    let ran = bisect(&Workdir::new(), DEAD_ON_ARRIVAL, &targets);
    assert_eq!(ran.exits(0).changes(), [(targets[0], targets[1]), (targets[1], targets[2])]);
    ran.says("behaviour 1: engine:redis-7.2, engine:redis-7.4\n");
}

#[test]
fn fail_on_searches_only_for_its_classes() {
    let (workdir, scenario) = (Workdir::new(), "steps: [SET k v EX 0, SET k v EXAT 1, DBSIZE]");
    let search = |classes| {
        bisect(&workdir, scenario, &["engine:redis-6.2..engine:redis-8.8", "--fail-on", classes])
    };
    let ran = search("crash,expiry");
    assert_eq!(ran.exits(0).changes(), [("engine:redis-8.6.2", "engine:redis-8.8.0")]);
    ran.says("expiry: gains set-skips-dead-key");
    assert_eq!(search("form").changes(), [("engine:redis-6.2.6", "engine:redis-7.0.0")]);
    search("crash").exits(4).says("the transcripts do differ").says("is alike in crash");
}

#[test]
fn the_shared_transcript_is_printed_when_nothing_changed() {
    bisect(&Workdir::new(), "steps: [SET k v, GET k]", &["engine:redis-6.2", "engine"])
        .exits(4)
        .says("    +0.000s    primary  GET k -> \"v\"\n")
        .closes_with("no change: each of 2 targets gives the same transcript");
}

#[cfg(target_os = "linux")]
#[test]
fn a_servers_own_moments_of_reclaiming_are_no_change() {
    let undriven = crate::third_party::undriven_redis();
    for last in ["DBSIZE", "{cmd: DBSIZE, expect: 0}"] {
        let scenario = format!("steps: [SET k v PX 50, advance: 1s, {last}]");
        bisect(&Workdir::new(), &scenario, &["redis-8.8.0", &undriven]).exits(4).says("no change");
    }
    let ran = bisect(&Workdir::new(), DEAD_ON_ARRIVAL, &["redis-8.6.0", &undriven]);
    assert_eq!(ran.changes().len(), 1, "{}", ran.stdout);
}

#[test]
fn checks_decide_unless_they_are_ignored() {
    let (workdir, scenario) = (Workdir::new(), "steps: [SET k v EX 9, {cmd: TTL k, expect: 9}]");
    bisect(&workdir, scenario, &["engine:redis-6.2", "engine"])
        .exits(4)
        .says("the transcripts do differ")
        .closes_with("no change: each of 2 targets passes");
    bisect(&workdir, scenario, &["engine:redis-6.2", "engine", "--ignore-checks"]).exits(0);
    let scenario = "steps: [SET k v EXAT 1, {cmd: DBSIZE, expect: 0}]";
    bisect(&workdir, scenario, &["engine:redis-7.2", "engine"])
        .exits(0)
        .says("engine:redis-7.2 fails; engine passes\n  line 1, DBSIZE: expected 0, got 1");
}

#[test]
fn an_error_that_no_check_asks_for_is_behaviour() {
    let scenario = "steps: [SET k v, EXPIRE k 9 NX, {cmd: GET k, expect: v}]";
    bisect(&Workdir::new(), scenario, &["engine:redis-6.2", "engine"])
        .exits(0)
        .says("engine:redis-6.2 answers with an error; engine passes");
}

#[test]
fn an_unknown_command_is_one_outcome_however_it_is_worded() {
    let ran = bisect(&Workdir::new(), "steps: [HTTL h FIELDS 1 f]", &["engine:redis-6..redis-8"]);
    assert_eq!(ran.exits(0).changes(), [("engine:redis-7.2.11", "engine:redis-7.4.0")]);
    ran.says("engine:redis-7.2.11 has no command HTTL");
}

#[test]
fn a_scenario_is_found_by_the_name_that_matrix_gives_it() {
    let workdir = Workdir::with(
        "own/two.yml",
        "name: a\nsteps: [GET k]\n---\nname: b\nsteps: [SET k v EX 0]",
    );
    for (name, exit) in [("cases/strings/set-ex", 0), ("own/two.a", 4), ("own/two.b", 0)] {
        workdir
            .ttlsim(&["bisect", name, "engine:redis-6.2", "engine", "--ignore-checks"])
            .exits(exit);
    }
}

#[test]
fn a_target_that_cannot_run_never_agrees() {
    let workdir = Workdir::new();
    let ran = bisect(&workdir, DEAD_ON_ARRIVAL, &["engine:redis-7.2", "./missing", "engine"]);
    assert_eq!(ran.exits(3).changes(), [("engine:redis-7.2", "engine")]);
    ran.says("or at ./missing, not compared").says("not compared: ./missing: ");
    bisect(&workdir, DEAD_ON_ARRIVAL, &["engine", "./missing"]).exits(3).says("no answer");
    bisect(&workdir, "steps: [PFADD h a]", &["engine:redis-7.2", "engine"])
        .exits(4)
        .says("the engine does not model PFADD")
        .says("no answer");
}

#[test]
fn bad_usage_is_refused() {
    let workdir = Workdir::new();
    bisect(&workdir, DEAD_ON_ARRIVAL, &["engine"]).exits(2).says("give two or more");
    bisect(&workdir, DEAD_ON_ARRIVAL, &["--git", "."]).exits(2).says("--build");
    let git = ["--git=.", "--good=a", "--bad=b", "--build=make", "--binary=server", "engine"];
    bisect(&workdir, DEAD_ON_ARRIVAL, &git).exits(2).says("cannot be used with");
    workdir.line("bisect absent.yaml engine engine").exits(2).says("absent.yaml");

    let two = format!("name: one\nsteps: [GET a]\n---\nname: two\n{DEAD_ON_ARRIVAL}");
    bisect(&workdir, &two, &["engine:redis-7.2", "engine"]).exits(2).says("has 2 scenarios");
    bisect(&workdir, &two, &["engine:redis-7.2", "engine", "--filter", "two"]).exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn chance_is_no_change() {
    let [old, new] = old_and_new();
    let (old, new) = (old.to_str().unwrap(), new.to_str().unwrap());
    let scenario = "active_expiry: sampled
steps:
  - {repeat: 200, steps: [SET short$i v PX 20, SET long$i v EX 60]}
  - {repeat: 5, steps: [RANDOMKEY, advance: 100ms, DBSIZE]}";
    bisect(&Workdir::new(), scenario, &[old, new, "engine", old]).exits(4).says("no change");
}

#[cfg(target_os = "linux")]
#[test]
fn a_crash_is_an_outcome() {
    let redis = real_server("redis-8.8.0");
    let workdir = Workdir::new();
    workdir.script("fatal", &serving(&redis, FATAL_TOUCH));
    let ran = bisect(&workdir, "steps: [SET k v, TOUCH nosave]", &["redis-8.8.0", "./fatal"]);
    assert_eq!(ran.exits(0).changes(), [("redis-8.8.0", "./fatal")]);
    ran.says("./fatal crashes").says("ready to exit");
}

#[cfg(target_os = "linux")]
#[test]
fn a_target_that_differs_from_itself_makes_no_change() {
    let servers = old_and_new();
    let workdir = Workdir::new();
    workdir.script("fickle", &alternating(&workdir, &servers));
    let ran = bisect(&workdir, DEAD_ON_ARRIVAL, &["redis-8.6.0", "./fickle", "redis-8.8.0"]);
    assert_eq!(ran.exits(5).changes(), [("redis-8.6.0", "redis-8.8.0")]);
    ran.says("./fickle: it does not behave the same");
}
