//! No process and no folder outlives a run, however it ends.
#![cfg(target_os = "linux")]

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{fs, panic};

use rustix::process::{Pid, Signal, kill_process_group};
use ttlsim::internal::{Deployment, Program};

use crate::support::{Ran, Workdir, eventually, real_server};

/// A wrapper that keeps running, has a child besides the server, and starts the server in another
/// process group. The ids of all three processes go to the file `pids`.
fn wrapper(workdir: &Workdir, redis: &Path) -> String {
    let pids = workdir.write("pids", "");
    let body = format!(
        "sleep 1000 & echo $! >> {pids:?}\nsetsid {redis:?} \"$@\" & echo $! $$ >> {pids:?}\nwait $!"
    );
    workdir.script("my server", &body)
}

/// A folder whose path is too long for a socket, and has the spaces and colons that split `LD_PRELOAD`.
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

#[test]
fn nothing_is_left_after_a_run() {
    let redis = real_server("redis-8.8.0");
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
    let redis = real_server("redis-8.8.0");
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
    let redis = real_server("redis-8.8.0");
    let workdir = Workdir::new();
    let program = Program::Binary(wrapper(&workdir, &redis).into());
    let unwound = panic::catch_unwind(|| {
        let _deployment = Deployment::new(program, Vec::new()).unwrap();
        eventually("all three started", || survivors(&workdir).len() == 3);
        let pids = workdir.read("pids");
        let server = pids.split_whitespace().nth(1).unwrap();
        panic::resume_unwind(Box::new(fs::read_link(format!("/proc/{server}/cwd")).unwrap()))
    });
    let data: Box<PathBuf> = unwound.unwrap_err().downcast().unwrap();
    assert!(!data.parent().unwrap().exists(), "{}", data.display());
    eventually("every process ended", || survivors(&workdir).is_empty());
}
