//! No process and no folder outlives a run, however it ends.
#![cfg(target_os = "linux")]

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, panic, thread};

use rustix::process::{Pid, Signal, kill_process_group};
use ttlsim::target::held::Deployment;
use ttlsim::target::process::Program;

use crate::servers::script;
use crate::support::{Ran, Workdir, real_server};

/// A wrapper that stays, has a child besides the server, and lets the server leave its process group.
/// Each writes down its process id.
fn wrapper(workdir: &Workdir, redis: &Path) -> String {
    let pids = workdir.write("pids", "");
    let body = format!(
        "sleep 1000 & echo $! >> {pids:?}\nsetsid {redis:?} \"$@\" & echo $! $$ >> {pids:?}\nwait $!"
    );
    script(workdir, "my server", &body)
}

/// Far longer than the path of a socket may be, and with what `LD_PRELOAD` splits at.
fn awkward_folder(workdir: &Workdir) -> PathBuf {
    let folder = workdir.path().join("it's a: folder ".repeat(10));
    fs::create_dir(&folder).unwrap();
    folder
}

/// The processes that were started and still run.
fn survivors(workdir: &Workdir) -> Vec<String> {
    let pids = workdir.read("pids");
    let states =
        pids.split_whitespace().flat_map(|pid| fs::read_to_string(format!("/proc/{pid}/stat")));
    states.filter(|state| !state.contains(") Z ")).collect()
}

#[track_caller]
pub fn eventually(what: &str, condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "never happened: {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn nothing_is_left_after_a_run() {
    let Some(redis) = real_server("redis-8.8.0") else { return };
    let workdir = Workdir::new();
    let (server, temp) = (wrapper(&workdir, &redis), awkward_folder(&workdir));
    let steps =
        "[SET a 1, {crash: replica}, {stop: primary}, {start: primary}, {cmd: GET a, expect: 1}]";
    workdir.write("a.yaml", format!("{{replicas: 1, steps: {steps}}}"));
    Ran::of(workdir.command(&["run", "a.yaml", "--target", &server]).env("TMPDIR", &temp)).exits(0);
    assert_eq!(fs::read_dir(&temp).unwrap().count(), 0);
    eventually("every process ended", || survivors(&workdir).is_empty());
}

#[test]
fn nothing_is_left_after_ctrl_c_or_sigkill() {
    let Some(redis) = real_server("redis-8.8.0") else { return };
    for signal in [Signal::INT, Signal::KILL] {
        let workdir = Workdir::new();
        let (server, temp) = (wrapper(&workdir, &redis), awkward_folder(&workdir));
        let steps = r#"[SAVE, {cmd: [EVAL, "while true do end", 0], expect: OK}]"#;
        workdir.write("a.yaml", format!("{{replicas: 1, steps: {steps}}}"));
        let mut command = workdir.command(&["run", "a.yaml", "--target", &server]);
        command.env("TMPDIR", &temp).stdout(Stdio::null()).stderr(Stdio::null());
        let mut run = command.process_group(0).spawn().unwrap();

        let folders = || fs::read_dir(&temp).unwrap().flatten();
        let saved = || folders().filter(|folder| folder.path().join("data/dump.rdb").exists());
        eventually("the scenario began", || saved().count() > 0 && survivors(&workdir).len() >= 6);
        // As a terminal does, to the whole foreground group.
        kill_process_group(Pid::from_child(&run), signal).unwrap();
        assert!(!run.wait().unwrap().success());
        eventually("every process ended", || survivors(&workdir).is_empty());
        assert_eq!(folders().count(), 0);
    }
}

#[test]
fn nothing_is_left_after_a_panic() {
    let Some(redis) = real_server("redis-8.8.0") else { return };
    let workdir = Workdir::new();
    let program = Program::Binary(wrapper(&workdir, &redis).into());
    let outcome = panic::catch_unwind(|| {
        let _cluster = Deployment::new(program, Vec::new()).unwrap();
        eventually("all three started", || survivors(&workdir).len() == 3);
        let pids = workdir.read("pids");
        let server = pids.split_whitespace().nth(1).unwrap();
        panic::resume_unwind(Box::new(fs::read_link(format!("/proc/{server}/cwd")).unwrap()))
    });
    let data: Box<PathBuf> = outcome.unwrap_err().downcast().unwrap();
    assert!(!data.parent().unwrap().exists(), "{}", data.display());
    eventually("every process ended", || survivors(&workdir).is_empty());
}
