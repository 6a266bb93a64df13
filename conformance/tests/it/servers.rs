//! One real server as a target: the hold on its clock, its faults, and what scenarios do to it.
#![cfg(target_os = "linux")]

use ttlsim::internal::{Deployment, Program};
use ttlsim_sim::judge::check;
use ttlsim_sim::run::runner;
use ttlsim_sim::run::target::{Target, TargetError};
use ttlsim_sim::run::transcript::Transcript;
use ttlsim_sim::scenario::read;

use crate::support::{Ran, Workdir, real_server, run};

pub fn deployment(release: &str) -> Deployment {
    Deployment::new(Program::Binary(real_server(release)), Vec::new()).unwrap()
}

fn play(deployment: &mut Deployment, yaml: &str) -> Transcript {
    runner::run(&read::scenarios(yaml.as_bytes()).unwrap()[0], deployment)
}

/// Asserts that each scenario runs to its end and meets its checks.
#[track_caller]
pub fn passes(deployment: &mut Deployment, yaml: &str) {
    for scenario in read::scenarios(yaml.as_bytes()).unwrap() {
        let transcript = runner::run(&scenario, deployment);
        assert_eq!(transcript.halt, None, "{}", scenario.name);
        let unmet = check::unmet(&scenario, &transcript, &Default::default());
        assert!(unmet.is_empty(), "{unmet:#?}\n{}", transcript.text(&scenario));
    }
}

/// Runs a scenario on Redis behind a wrapper that adds these arguments.
fn run_altered(arguments: &str, yaml: &str) -> Ran {
    let (redis, workdir) = (real_server("redis-8.8.0"), Workdir::new());
    let server = workdir.script("server", &format!("exec {redis:?} \"$@\" {arguments}"));
    run(yaml, &server, &[])
}

/// It has no check on the step that each wrong server gets wrong, so only the transcript can tell.
const ORDINARY: &str = "
steps:
  - LPUSH l x
  - PEXPIRE l 1500
  - PTTL l
  - advance: 2s
  - {cmd: EXISTS l m, expect: 0}";

#[test]
fn a_wrong_reply_event_or_propagated_command_exits_1() {
    run_altered("", ORDINARY).exits(0).closes_with("1 passed, 0 failed, 0 skipped");
    for (fault, sign) in [
        ("--rename-command PTTL x --rename-command TTL PTTL", "PTTL l"),
        ("--rename-command LPUSH x --rename-command RPUSH LPUSH", "rpush l"),
        ("--rename-command EXISTS x --rename-command SPUBLISH EXISTS", "actual:   EXISTS l m"),
    ] {
        let ran = run_altered(fault, ORDINARY);
        ran.exits(1).says(sign).closes_with("0 passed, 1 failed, 0 skipped");
    }
}

#[test]
fn a_program_that_does_not_serve_exits_3_with_what_it_said() {
    let workdir = Workdir::with("a.yaml", ORDINARY);
    let server = workdir.script("server", "echo no licence found; exit 7");
    let run = |target| workdir.ttlsim(&["run", "a.yaml", "--target", target]);
    run(&server).exits(3).says("exit status: 7").says("no licence found");
    run("cmd:true").exits(3).says("{port}");
}

#[test]
fn a_release_that_cannot_be_installed_says_what_is_needed() {
    let workdir = Workdir::new();
    let mut command = workdir.command(&["run", "--target", "redis-8.8.0"]);
    command.env("PATH", workdir.path()).env("TTLSIM_CACHE", workdir.path());
    Ran::of(&mut command).exits(3).says("micromamba, mamba or conda");
}

#[test]
fn an_interrupted_install_is_done_again() {
    let redis = real_server("redis-8.8.0");
    let workdir = Workdir::with("a.yaml", ORDINARY);
    workdir.write("cache/redis-8.8.0/bin/redis-server", "half a file");
    let install = format!(
        "while [ \"$1\" != --prefix ]; do shift; done\n\
         mkdir \"$2\" \"$2/bin\" && ln -s {redis:?} \"$2/bin\" && echo once >> installs"
    );
    workdir.script("micromamba", &install);
    let start = || {
        let mut command = workdir.command(&["run", "a.yaml", "--target", "redis-8.8.0"]);
        command.env("PATH", format!("{}:/usr/bin:/bin", workdir.path().display()));
        Ran::of(command.env("TTLSIM_CACHE", "cache")).exits(0);
    };
    std::thread::scope(|scope| {
        [scope.spawn(start), scope.spawn(start)].map(|run| run.join().unwrap())
    });
    assert_eq!(workdir.read("installs"), "once\n");
}

#[test]
fn a_server_without_debug_or_sync_is_judged_on_what_it_shows() {
    let redis = real_server("redis-8.8.0");
    let workdir = Workdir::with("a.yaml", ORDINARY);
    workdir.write("b.yaml", "steps: [{stop: primary}, {start: primary}, {cmd: DBSIZE, expect: 0}]");
    let plain = format!("cmd:{redis:?} --bind 127.0.0.1 --port {{port}} --dir {{dir}}");
    let run = |path, target: &str| workdir.ttlsim(&["run", path, "--target", target]);

    run("a.yaml", &plain).exits(0);
    run(".", &plain).exits(5).says("DEBUG").closes_with("1 passed, 0 failed, 1 skipped");
    run(".", &format!("{plain} --enable-debug-command yes")).exits(0);
    run("a.yaml", &format!("{plain} --rename-command SYNC x")).exits(5).says("SYNC");
    run("a.yaml", &format!("{plain} --rename-command PSUBSCRIBE x")).exits(5).says("PSUBSCRIBE");
    run("a.yaml", &format!("{plain} --rename-command CONFIG x")).exits(5).says("DEBUG");

    // Without DEBUG and CONFIG, ttlsim cannot drive its background expiry, as on a server that is not Redis.
    let foreign = format!("{plain} --rename-command CONFIG x --rename-command GETDEL y");
    workdir.write("c.yaml", "steps: [SET a 1 PX 9, {advance: 10ms}, {cmd: DBSIZE, expect: 1}]");
    workdir.write("d.yaml", "steps: [{cmd: GETDEL a, expect: null}]");
    let ran = run(".", &foreign);
    ran.exits(5).says("lacks GETDEL");
    ran.closes_with("3 passed, 0 failed, 1 skipped");
}

#[test]
fn a_crash_is_attributed_to_its_step_and_the_next_scenario_gets_a_fresh_server() {
    let mut redis = deployment("redis-8.8.0");
    let crashed = play(&mut redis, "steps: [SET a 1, INCR a, DEBUG SEGFAULT, GET a]");
    assert_eq!(crashed.entries.len(), 2);
    let Some(TargetError::Crashed { cause, log }) = crashed.halt else { panic!("{crashed:?}") };
    assert!(cause.contains("SIGSEGV") && log.contains("crashed by signal: 11"), "{cause}\n{log}");
    passes(&mut redis, "steps: [{cmd: DBSIZE, expect: 0}]");
}

#[test]
fn a_hang_fails_its_scenario_and_the_run_goes_on() {
    let yaml = "
name: hangs
steps:
  - SET a 1
  - {cmd: DEBUG SLEEP 1000, expect: OK}
---
name: follows
steps: [{cmd: DBSIZE, expect: 0}]";
    let ran = run_altered("", yaml);
    ran.exits(1).says("stopped answering").says("a.yaml:5").says("Server initialized");
    ran.closes_with("1 passed, 1 failed, 0 skipped");
}

#[test]
fn one_short_timeout_among_a_thousand_is_reclaimed_by_the_first_tick_after_it() {
    for release in ["redis-6.2.6", "redis-8.8.0", "valkey-9.1.0"] {
        let mut server = deployment(release);
        for round in 0..20 {
            let yaml = format!(
                "steps:
                  - {{repeat: 1000, steps: [SET long$i v EX 1000]}}
                  - SET short{round} v PX 100
                  - {{advance: 149ms, events: []}}
                  - {{advance: 1ms, events: [expired short{round}]}}"
            );
            passes(&mut server, &yaml);
        }
    }
}

#[test]
fn a_key_exactly_due_at_a_tick_is_found_among_many() {
    let mut redis = deployment("redis-8.8.0");
    for round in 0..20 {
        let yaml = format!(
            "steps:
              - {{repeat: 300, steps: [SET long$i v EX 1000]}}
              - SET due{round} v PX 50
              - {{advance: 50ms, events: [expired due{round}]}}"
        );
        passes(&mut redis, &yaml);
    }
}

#[test]
fn no_scenario_leaves_anything_for_the_next() {
    const CLEAN: &str = "
steps:
  - {cmd: GET a, expect: null}
  - {cmd: CONFIG GET maxmemory, expect: [maxmemory, 0]}
  - {cmd: CONFIG GET databases, expect: [databases, 16]}
  - {cmd: SCRIPT EXISTS e0e1f9fabfc9d4800c877a703b823ac0578ff8db, expect: [0]}
  - {cmd: SET b 1 PX 10, events: [set b, expire b]}
  - {advance: 20ms, events: []}
  - {advance: 30ms, events: [expired b], propagates: [DEL b]}
  - crash: primary
  - start: primary
  - {cmd: DBSIZE, expect: 0}";
    let mut redis = deployment("redis-8.8.0");
    for mess in [
        "steps: [SET a 1, SELECT 3, WATCH a, MULTI, SET a 2]",
        "steps: [SET a 1, SAVE, HELLO 3, QUIT, BGSAVE]",
        "steps: [CONFIG SET maxmemory 1, CONFIG SET MAXMEMORY 2]",
        "{config: {maxmemory: 1}, steps: [PING]}",
        "steps: [CONFIG SET notify-keyspace-events Kx]",
        "{config: {databases: 2}, steps: [PING]}",
        "{persistence: aof, steps: [SET a 1, {stop: primary}, {start: primary}]}",
        "steps: [SET a 1, {stop: primary}]",
        "steps: [EVAL \"return 1\" 0]",
        "steps: [DEBUG SET-ACTIVE-EXPIRE 0]",
        "steps: [SET a 1, BLPOP l 0]",
        "steps: [ACL SETUSER default -get]",
    ] {
        assert_eq!(play(&mut redis, mess).halt, None, "{mess}");
        passes(&mut redis, CLEAN);
    }
    for refused in [
        "steps: [SUBSCRIBE news]",
        "steps: [SHUTDOWN]",
        "steps: [CLIENT KILL TYPE pubsub]",
        "steps: [SET a 1, {cmd: BLPOP l 0, client: b}, SHUTDOWN]",
        "steps: [ACL SETUSER default -@all]",
        "{config: {no-such-setting: 1}, steps: [PING]}",
    ] {
        let halt = play(&mut redis, refused).halt;
        assert!(matches!(halt, Some(TargetError::Unsupported(_))), "{refused}: {halt:?}");
        passes(&mut redis, CLEAN);
    }
}

#[test]
fn reclaiming_many_fields_does_not_change_the_order_of_later_sweeps() {
    let mut redis = deployment("redis-8.8.0");
    let yaml = "
steps:
  - {repeat: 1500, steps: [HSETEX h PX 10 FIELDS 1 f$i v]}
  - advance: 100ms
  - {cmd: DBSIZE, expect: 0}
---
steps:
  - HSET h f 1 g 2
  - HPEXPIRE h 10 FIELDS 1 f
  - PEXPIRE h 10
  - {advance: 100ms, events: [hexpired h, expired h]}";
    passes(&mut redis, yaml);
}

#[test]
fn effects_belong_to_their_steps_across_clients_transactions_and_blocking() {
    let yaml = "
steps:
  - SET a 1 PX 10
  - MULTI
  - {cmd: GET a, expect: QUEUED, events: []}
  - {cmd: SET b 1, client: other, events: [set b], propagates: [SET b 1]}
  - advance: 11ms
  - {cmd: EXEC, expect: [null], events: [expired a]}
  - {cmd: MULTI now, error: ERR wrong number}
  - {cmd: DEL b, events: [del b]}
  - MULTI
  - {cmd: EXEC now, error: EXECABORT}
  - SELECT 2
  - {cmd: SET c 1, events: [set c 2]}
---
steps:
  - {cmd: BLPOP l 1, client: waiter, expect: null}
  - advance: 1001ms
  - {cmd: BLPOP l 1, client: waiter, expect: [l, x], events: []}
  - advance: 999ms
  - {cmd: RPUSH l x, events: [rpush l, lpop l, del l]}
---
steps:
  - SET a 1 PX 10
  - DEBUG SET-ACTIVE-EXPIRE 0
  - {advance: 1s, events: []}
  - MULTI
  - DEBUG SET-ACTIVE-EXPIRE 1
  - {advance: 1s, events: []}
  - {cmd: EXEC, events: []}
  - {advance: 1s, events: [expired a]}
---
steps:
  - ACL SETUSER reader on nopass ~* +get +multi
  - SET a 1 PX 10
  - AUTH reader any
  - advance: 11ms
  - {cmd: GET a, expect: null, events: [expired a]}";
    for release in ["redis-6.2.6", "valkey-9.1.0"] {
        let mut server = deployment(release);
        passes(&mut server, yaml);
    }
}

#[test]
fn long_pipelines_of_large_values_do_not_deadlock() {
    let mut redis = deployment("redis-8.8.0");
    let value = "v".repeat(300_000);
    let yaml = format!(
        "steps: [{{repeat: 50, steps: [SET a {value}, GET a]}}, {{repeat: 5000, steps: [INCR n]}}]"
    );
    let transcript = play(&mut redis, &yaml);
    assert_eq!((transcript.entries.len(), transcript.halt), (5100, None));
    assert_eq!(redis.blind_spots(), Default::default());
    assert_eq!(
        transcript.entries.iter().map(|entry| entry.seen.propagated.len()).sum::<usize>(),
        5050
    );
}
