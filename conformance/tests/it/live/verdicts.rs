//! What is decided on real time, and what is not.

use super::*;
use crate::support::python;

#[test]
fn partial_coverage_is_not_a_full_pass_until_it_is_accepted() {
    let server = Hosted::start("");
    let (workdir, url) = (Workdir::new(), server.url());
    workdir.write("s/plain.yaml", SIMPLE);
    workdir.write("s/edge.yaml", "steps: [SET k v PX 20, advance: 20ms, {cmd: GET k, expect: v}]");
    let run = |options: &[&str]| workdir.ttlsim(&[&["run", "s", "-t", &url], options].concat());
    run(&["--write-known", "k.yaml"])
        .exits(5)
        .says("inconclusive on real time")
        .closes_with("1 passed, 0 failed, 1 skipped");
    run(&["--allow-skips"]).exits(0);
    run(&["--known", "k.yaml"]).exits(0);
    workdir.write("s/new.yaml", "steps: [advance: 1h, {cmd: GET k, expect: null}]");
    run(&["--known", "k.yaml"])
        .exits(1)
        .says("it waits longer than --max-wait")
        .says("--update-known");
}

#[test]
fn a_distant_server_is_judged_to_the_millisecond_all_the_same() {
    let server = Hosted::start("");
    let (url, _) = server.relay(Duration::from_millis(15));
    let steps = "steps: [SET k v PXAT 1700000060000, advance: 100ms, {cmd: PTTL k, expect: LEFT}]";
    run(&steps.replace("LEFT", "59900"), &url, &["--allow-skips"]).exits(0);
    run(&steps.replace("LEFT", "59899"), &url, &[]).exits(1).says("expected: 59899");
}

#[test]
fn a_snapshot_holds_a_live_server_to_its_release() {
    let server = Hosted::start("");
    let workdir =
        Workdir::with("s.yaml", "errors: allowed\nsteps: [SET k v PX 9000, PTTL k, SET k v EX 0]");
    workdir.line("run s.yaml --update -t engine:redis-6.2").exits(0);
    let snapshots = workdir.path().join("snapshots");
    std::fs::rename(snapshots.join("s@redis-6.2.snap"), snapshots.join("s.snap")).unwrap();
    let run =
        |option| workdir.ttlsim(&["run", "s.yaml", "-t", &server.url(), "--allow-skips", option]);
    run("--verbose").exits(1).says("expected: (error) ERR invalid expire time in set");
    run("--error-codes").exits(0);
}

#[test]
fn a_disposable_server_shows_events_and_takes_anything() {
    let mut server = Hosted::start("--enable-debug-command local");
    let scenarios = [
        "steps: [{cmd: SET k v EX 9, events: [set k, expire k]}]",
        "config: {hz: 50}\nsteps: [SET k v, MOVE k 1, SELECT 1, {cmd: DBSIZE, expect: 1}]",
        "active_expiry: off\nsteps: [SET k v PX 10, advance: 240ms, {cmd: DBSIZE, expect: 1}]",
        "steps: [SET k v PX 10, {advance: 600ms, events: [expired k]}, {cmd: DBSIZE, expect: 0}]",
        "steps: [PFADD k v, PEXPIRE k 9000, advance: 20ms, {cmd: PTTL k, expect: 8980}]",
    ];
    let run = |file: &str| run(file, &server.url(), &["--disposable", "--allow-skips"]);
    run(&scenarios.join("\n---\n")).exits(0).closes_with("5 passed, 0 failed, 0 skipped");
    run(&scenarios[0].replace(", expire k", "")).exits(1).says("wrong events");
    run(&scenarios[4].replace("8980", "7000")).exits(1).says("expected: 7000");
    run("steps: [BGREWRITEAOF, BGREWRITEAOF]").exits(4).says("would outlast its step");
    assert_eq!(server.call("CONFIG GET hz").to_string(), r#"["hz", "10"]"#);
}

#[test]
fn fakeredis_counts_setex_from_the_start_of_the_second() {
    let serve = "import fakeredis; fakeredis.TcpFakeServer(('127.0.0.1', {port})).serve_forever()";
    let line = format!("{:?} -c {serve:?}", python());
    let process = Process::start(&Program::Command(line.clone().into()), &[]).unwrap();
    let Address::Tcp(address) = process.address() else { unreachable!() };
    for target in [format!("cmd:{line}"), format!("redis://{address}")] {
        let (ran, report) =
            run_suite(&target, &["--clock", "real", "--filter", "strings/setex-late"]);
        ran.exits(1);
        assert_eq!(report["scenarios"][0]["failures"][0]["message"], "PTTL a: wrong reply");
    }
}
