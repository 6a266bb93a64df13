//! Servers that keep time in other ways than Redis, and those whose clock cannot be held.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::process::{Command, Stdio};

use ttlsim::internal::{Deployment, Program};
use ttlsim_sim::run::runner;
use ttlsim_sim::run::target::{Limit, TargetError};
use ttlsim_sim::scenario::read;

use crate::prerequisites::go_server;
use crate::servers::passes;
use crate::support::{Ran, Workdir, eventually, python, real_server, run, run_suite};

const EDGE: &str = "
steps:
  - SET a 1 PX 10
  - advance: 10ms
  - {cmd: PTTL a, expect: 0}
  - advance: 1ms
  - {cmd: GET a, expect: null}";

const JUMP: &str = "steps: [SET a 1 PX 10, {jump: 11ms}, {cmd: GET a, expect: null}]";
const ABSOLUTE: &str = "steps: [SET a 1 PXAT 1700000000010, {cmd: PTTL a, expect: 10}]";

fn go_line(flags: &str) -> String {
    format!("{:?} -port {{port}} {flags}", go_server())
}

fn go(flags: &str) -> String {
    format!("cmd:{}", go_line(flags))
}

fn commanded(flags: &str, advance: &str) -> Result<Deployment, TargetError> {
    let mut program = Program::Command(go_line(flags).into());
    if let Program::Command(recipe) = &mut program {
        recipe.advance = Some(shell_words::split(advance).unwrap());
    }
    Deployment::new(program, Vec::new())
}

fn halt(deployment: &mut Deployment, yaml: &str) -> Option<TargetError> {
    runner::run(&read::scenarios(yaml.as_bytes()).unwrap()[0], deployment).halt
}

#[test]
fn a_sound_go_server_passes_the_suite() {
    let (ran, _) = run_suite(&go(""), &[]);
    ran.exits(5).says("by the monotonic clock; both clocks are held by tracing");
    ran.says("\n134 passed, 0 failed");
}

#[test]
fn an_error_of_a_millisecond_either_way_fails_a_go_server() {
    for (skew, cause) in [("-skew 1", "keeps-key"), ("-skew -1", "removes-due-key")] {
        run_suite(&go(skew), &["--filter", "boundary"]).0.exits(1).says(cause);
    }
}

#[test]
fn a_jump_is_judged_only_where_deadlines_are_by_the_wall_clock() {
    run(JUMP, &go("-clock wall"), &[]).closes_with("1 passed, 0 failed, 0 skipped");
    for flags in ["", "-clock wall -timer"] {
        let ran = run(JUMP, &go(flags), &[]);
        ran.says("rules out a jump").closes_with("0 passed, 0 failed, 1 skipped");
    }
}

#[test]
fn a_server_that_sleeps_on_a_timer_is_judged() {
    let ran = run(EDGE, &go("-clock wall -nap 20ms"), &[]);
    ran.says("its timers run").closes_with("1 passed, 0 failed, 0 skipped");
}

#[test]
fn a_timeout_or_a_wake_up_that_would_run_on_real_time_is_skipped() {
    let ran = run("steps: [{cmd: BLPOP l 0.01, expect: null}, advance: 1s]", &go(""), &[]);
    ran.says("timers cannot be driven").closes_with("0 passed, 0 failed, 1 skipped");
    let woken = "steps: [{cmd: BLPOP l 0, client: other, expect: [l, a]}, RPUSH l a]";
    run(woken, &go(""), &[]).says("may wake another").closes_with("0 passed, 0 failed, 1 skipped");
}

#[test]
fn a_wait_until_a_reading_of_a_clock_lasts_as_long_as_was_meant() {
    let workdir =
        Workdir::with("a.yaml", EDGE).and("waits.rs", include_str!("../fixtures/waits.rs"));
    let mut rustc = Command::new("rustc");
    Ran::of(rustc.args(["--edition=2024", "waits.rs"]).current_dir(workdir.path())).exits(0);
    // Go ignores the library, so the waits are made under that and then under the tracer.
    let target = format!("cmd:./waits && {}", go_line("-clock wall"));
    let ran = workdir.ttlsim(&["run", "a.yaml", "--target", &target]);
    ran.says("held by tracing").closes_with("1 passed, 0 failed, 0 skipped");
}

#[test]
fn a_server_that_says_ok_to_any_debug_is_not_believed() {
    let ran = run(EDGE, &go("-clock wall -debug"), &[]);
    ran.says("its timers run").closes_with("1 passed, 0 failed, 0 skipped");
}

#[test]
fn a_tick_that_drives_nothing_is_not_relied_on() {
    // It has the switch, and reclaims nothing at a tick, as a Redis before 6.2 does.
    let ran = run(EDGE, &go("-clock wall -switch"), &[]);
    ran.says("its timers run").closes_with("1 passed, 0 failed, 0 skipped");
    assert!(!run(EDGE, "redis-6.2.6", &[]).exits(0).said().contains("keeps deadlines by"));
}

#[test]
fn a_traced_redis_is_restarted_replicated_and_seen_to_crash() {
    let (redis, workdir) = (real_server("redis-7.2.11"), Workdir::new());
    let server = workdir.script("server", &format!("unset LD_PRELOAD; exec {redis:?} \"$@\""));
    let mut traced = Deployment::new(Program::Binary(server.into()), Vec::new()).unwrap();
    let yaml = "
replicas: 1
steps:
  - SET a 1 PX 100
  - stop: primary
  - advance: 40ms
  - start: primary
  - {cmd: PTTL a, node: replica, expect: 60}
  - {advance: 1s, propagates: [DEL a]}";
    passes(&mut traced, yaml);
    let crash = halt(&mut traced, "steps: [DEBUG SEGFAULT]");
    let Some(TargetError::Crashed { cause, .. }) = crash else { panic!("{crash:?}") };
    assert!(cause.contains("SIGSEGV"), "{cause}");
}

#[test]
fn a_traced_server_gets_its_signals_and_keeps_its_exit_status() {
    // Only the traced start ends so.
    let script = "trap 'exit 7' TERM; grep -q 'TracerPid:.0$' /proc/$$/status || kill $$";
    let ran = run(EDGE, &format!("cmd:{script}; {}", go_line("")), &[]);
    ran.exits(3).says("under the tracer").says("exit status: 7");
}

#[test]
fn a_program_built_with_address_sanitizer_starts() {
    let workdir = Workdir::with("a.yaml", EDGE).and("asan.c", "int main(void) { return 0; }");
    let mut gcc = Command::new("gcc");
    Ran::of(gcc.args(["-fsanitize=address", "asan.c"]).current_dir(workdir.path())).exits(0);
    let redis = real_server("redis-8.8.0");
    let server = workdir.script("server", &format!("./a.out && exec {redis:?} \"$@\""));
    workdir.ttlsim(&["run", "a.yaml", "--target", &server]).exits(0);
}

#[test]
fn nothing_traced_is_left_after_sigkill() {
    let workdir = Workdir::with("a.yaml", EDGE).and("pids", "");
    let note = "grep -E '^(Tracer)?Pid' /proc/$$/status | cut -f2 >> pids";
    // The second start, which is traced, never comes up.
    let line = format!("cmd:{note}; [ $(wc -l < pids) = 2 ] || sleep 1000; {}", go_line(""));
    let mut command = workdir.command(&["run", "a.yaml", "--target", &line]);
    let mut ttlsim = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually("it was traced", || workdir.read("pids").lines().count() == 4);
    let pids = workdir.read("pids");
    let alive = || {
        let states = pids.lines().flat_map(|pid| fs::read_to_string(format!("/proc/{pid}/stat")));
        states.filter(|state| !state.contains(") Z ")).count()
    };
    assert_eq!(alive(), 2, "{pids}");
    ttlsim.kill().unwrap();
    ttlsim.wait().unwrap();
    eventually("the server and its tracer ended", || alive() == 0);
}

#[test]
fn a_server_that_asks_the_kernel_for_the_time_exits_3_with_the_cause() {
    let ran = run(EDGE, &go("-clock kernel"), &[]);
    ran.exits(3).says("TIME says").says("nor the vDSO").says("--clock real");
}

#[test]
fn where_tracing_is_forbidden_the_message_says_so() {
    // A seccomp filter that answers `ptrace` with EPERM, as a container's may.
    const CONTAINER: &str = "
import ctypes, os, struct, sys
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, 101), (6, 0, 0, 0x50001), (6, 0, 0, 0x7fff0000)]
code = ctypes.create_string_buffer(b''.join(struct.pack('HBBI', *step) for step in steps))
prctl = ctypes.CDLL(None).prctl
assert prctl(38, *map(ctypes.c_ulong, [1, 0, 0, 0])) == 0
assert prctl(22, ctypes.c_ulong(2), struct.pack('HP', len(steps), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])";
    let workdir = Workdir::with("a.yaml", EDGE);
    let run = |target: &str| {
        let mut command = Command::new(python());
        command.args([
            "-c",
            CONTAINER,
            env!("CARGO_BIN_EXE_ttlsim"),
            "run",
            "a.yaml",
            "-t",
            target,
        ]);
        Ran::of(command.current_dir(workdir.path()))
    };
    run(&go("")).exits(3).says("tracing is forbidden").says("SYS_PTRACE").says("`advance`");
    run("redis-8.8.0").exits(0);
}

#[test]
fn a_command_moves_a_clock_of_the_servers_own() {
    let skipped = |what| Some(Limit::CommandedClock(what).into());
    let mut relative = commanded("-clock own", "FORWARD {ms}").unwrap();
    passes(&mut relative, &[EDGE, JUMP, EDGE].join("\n---\n"));
    assert_eq!(halt(&mut relative, ABSOLUTE), skipped("absolute times"));
    assert_eq!(halt(&mut relative, "steps: [{jump: -1s}]"), skipped("moving back"));

    let mut early = commanded("-clock own -epoch 5", "FORWARD {ms}").unwrap();
    passes(&mut early, &[ABSOLUTE, EDGE, ABSOLUTE].join("\n---\n"));
    let mut late = commanded("-clock own -epoch 1800000000000", "FORWARD {ms}").unwrap();
    passes(&mut late, EDGE);
    assert_eq!(halt(&mut late, ABSOLUTE), skipped("absolute times"));
}

#[test]
fn a_command_that_does_not_control_the_clock_is_refused() {
    for (flags, advance, cause) in [
        ("", "FORWARD {ms}", "it moves by itself"),
        ("-clock own", "FORWARD 1", "20 s into a timeout of 60 s, TTL says 60"),
        ("-clock own", "ONWARD {ms}", "refuses `ONWARD 20000`"),
    ] {
        let error = commanded(flags, advance).err().expect(advance).to_string();
        assert!(error.contains(cause), "{error}");
    }
}
