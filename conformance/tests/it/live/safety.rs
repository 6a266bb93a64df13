//! A URL may be someone's production server.

use rustix::process::{Pid, Signal, kill_process};

use super::*;

const WAITING: &str = "steps: [SET a 1, HSET h f 1, advance: 2s, {cmd: GET a, expect: 1}]";

/// Every key with its value and deadline, in each database, and the configuration.
fn state(server: &mut Hosted) -> Vec<Reply> {
    let mut settings = internal::items(&server.call("CONFIG GET *")).to_vec();
    settings.sort();
    [
        settings,
        vec![server.call("DEBUG DIGEST"), server.info("evicted_keys").map(Reply::bulk).into()],
    ]
    .concat()
}

/// Fills databases 0 and 3, and leaves so many bytes below `maxmemory`.
fn fill(server: &mut Hosted, headroom: u64) {
    for db in [3, 0] {
        server.call(&format!("SELECT {db}"));
        server.call("DEBUG POPULATE 5000 key 200");
        for line in [
            "MSET k mine a mine b mine src mine dst mine k0 mine",
            "HSET h f mine",
            "SET lock mine EX 9999",
        ] {
            server.call(line);
        }
    }
    server.call("CONFIG SET maxmemory-policy allkeys-random");
    state(server);
    let used: u64 = server.info("used_memory").unwrap().parse().unwrap();
    server.call(&format!("CONFIG SET maxmemory {}", used + headroom));
}

#[test]
fn the_suite_and_the_fuzzer_leave_a_full_server_as_it_was() {
    let mut server = Hosted::start("--enable-debug-command local");
    fill(&mut server, 8 << 20);
    let before = state(&mut server);
    let url = format!("{}/3", server.url());

    let (ran, report) = run_suite(&url, &["--allow-skips"]);
    ran.exits(0).says("not compared").says("only --disposable allows");
    let count = |key: &str| report[key].as_u64().unwrap();
    assert!(count("passed") > count("skipped"), "{}", ran.stdout);
    let fuzzed =
        Workdir::new().ttlsim(&["fuzz", "--target", &url, "--seed", "1", "--scenarios", "100"]);
    fuzzed.exits(5).says("100 scenarios, ").says(" 0 differences");
    assert_eq!(state(&mut server), before);
}

#[test]
fn a_server_with_no_room_to_spare_is_not_pushed_into_evicting() {
    for (headroom, exit) in [(300 << 10, 4), (2 << 20, 0)] {
        let mut server = Hosted::start("--enable-debug-command local");
        fill(&mut server, headroom);
        let before = state(&mut server);
        let (ran, _) = run_suite(&server.url(), &["--allow-skips", "--filter", "in-place"]);
        ran.exits(exit).says("too near its maxmemory");
        assert_eq!(state(&mut server), before);
    }
}

#[test]
fn what_could_do_harm_is_never_sent() {
    let server = Hosted::start("");
    let (url, sent) = server.relay(Duration::ZERO);
    let big = "x".repeat(100_000);
    let scenarios = [
        "[FLUSHALL]",
        "[MULTI, SET a 1, flushall, EXEC]",
        "[{cmd: EVAL return 0, expect: null}]",
        "[SELECT 1]",
        "[COPY a b DB 1]",
        "[SORT a BY w*]",
        "[SETRANGE a 500000000 x]",
        "[SETBIT a 4000000000 1]",
        "[RESTORE a 0 xyz]",
        &format!("[{{repeat: 20, steps: [APPEND a {big}]}}]"),
        &format!("[RPUSH a {big}, {{repeat: 20, steps: [SORT a ALPHA STORE b$i]}}]"),
        &format!("[PSETEX a 100 {big}, MGET a a a a a a a a a a a a]"),
        // These pass as they are written, and not as they would be sent.
        "[{cmd: INCRBY n 2000000, save: far}, cmd: [SETRANGE, a, {saved: far}, x]]",
        "[{cmd: ECHO xyz, save: fake}, cmd: [RESTORE, a, 0, {saved: fake}]]",
    ];
    let file = scenarios.map(|steps| format!("errors: allowed\nsteps: {steps}\n")).join("---\n");
    run(&file, &url, &[]).exits(4).says("FLUSHALL").closes_with("0 passed, 0 failed, 14 skipped");
    let sent = String::from_utf8_lossy(&sent.lock().unwrap()).to_uppercase();
    for name in "FLUSHALL MULTI EVAL SELECT COPY SORT SETRANGE SETBIT RESTORE APPEND RPUSH PSETEX"
        .split(' ')
    {
        assert!(!sent.contains(&format!("\n{name}\r")), "{name} was sent");
    }
    assert!(sent.contains("ECHO"));
    assert_eq!(sent.matches("CONFIG").count(), sent.matches("CONFIG\r\n$3\r\nGET").count());
}

#[test]
fn scenarios_together_store_no_more_than_the_budget() {
    let mut server = Hosted::start("");
    let scenario = "steps: [SETRANGE k 120000 x, advance: 50ms, {cmd: STRLEN k, expect: 120001}]\n";
    run(scenario, &server.url(), &["--allow-skips"]).exits(0);
    let peak =
        |server: &mut Hosted| server.info("used_memory_peak").unwrap().parse::<u64>().unwrap();
    let before = peak(&mut server);
    run(&[scenario; 30].join("---\n"), &server.url(), &["--allow-skips"])
        .closes_with("30 passed, 0 failed, 0 skipped");
    assert!(peak(&mut server) - before < 1 << 20);
}

fn start_waiting(workdir: &Workdir, server: &mut Hosted) -> std::process::Child {
    workdir.write("s.yaml", WAITING);
    server.call("SET a mine");
    let mut command = workdir.command(&["run", "s.yaml", "--target", &server.url()]);
    let child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    server.await_keys(3);
    child
}

#[test]
fn an_interrupted_run_removes_its_keys() {
    for signal in [Signal::INT, Signal::TERM] {
        let (mut server, workdir) = (Hosted::start(""), Workdir::new());
        let child = start_waiting(&workdir, &mut server);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(Ran::ended(child.wait_with_output().unwrap()).exits(130).stdout, "");
        assert_eq!(server.call("KEYS *").to_string(), r#"["a"]"#);
    }
}

#[test]
fn a_server_that_stalls_fails_the_run_and_is_cleaned_when_it_goes_on() {
    let (mut server, workdir) = (Hosted::start(""), Workdir::new());
    let pid = Pid::from_raw(server.info("process_id").unwrap().parse().unwrap()).unwrap();
    let child = start_waiting(&workdir, &mut server);
    kill_process(pid, Signal::STOP).unwrap();
    let output = child.wait_with_output().unwrap();
    kill_process(pid, Signal::CONT).unwrap();
    Ran::ended(output).exits(1).says("the server stopped answering");
    server.await_keys(1);
}
