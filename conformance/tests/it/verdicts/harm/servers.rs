//! A server that ttlsim starts touches no one's data, and ends with the run.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use ttlsim::internal::{Process, Program};

use super::*;
use crate::verdicts::FIXTURES;

const SAVES: &str = "steps: [{cmd: DBSIZE, expect: 0}, SET k v, SAVE, {cmd: GET k, expect: v}]";

/// Fills the folder with the files of a Redis that ran with these arguments and has a key in database 3.
fn store_data(folder: &Path, redis: &str, arguments: &str) {
    let line = format!("{redis} --dir {{dir}} {arguments}");
    let mut process = Process::start(&Program::Command(line.into()), &[]).unwrap();
    let commands: [&[&str]; 4] =
        [&["SELECT", "3"], &["SET", "mine", "1"], &["SAVE"], &["CONFIG", "GET", "dir"]];
    let replies = process.connect().unwrap().pipeline(commands).unwrap();
    let data = ttlsim::internal::text(&ttlsim::internal::items(&replies[3])[1]).unwrap();
    let data = format!("{}/.", str::from_utf8(data).unwrap());
    Ran::of(std::process::Command::new("cp").arg("-R").arg(data).arg(folder)).exits(0);
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[test]
fn redis_files_in_the_current_folder_are_left_as_they_are() {
    let redis = redis_command();
    for stored in [Some("--appendonly yes"), Some(""), None] {
        let workdir = Workdir::new();
        let folder = workdir.write("work/a.yaml", SAVES).with_file_name("");
        workdir.script("my-server", &format!("exec {}", redis.replace("{port}", "\"$@\"")));
        let mut commands = vec![redis.as_str()];
        if let Some(arguments) = stored {
            store_data(&folder, &redis, arguments);
            commands.push("../my-server {port}");
        }
        let before = contents(workdir.path());
        for command in commands {
            for clock in ["held", "real"] {
                let target = format!("cmd:{command} --appendonly yes");
                let args = ["run", "a.yaml", "--allow-skips", "--clock", clock, "-t", &target];
                Ran::of(workdir.command(&args).current_dir(&folder)).exits(0).says("1 passed");
                assert_eq!(contents(workdir.path()), before, "{target} {clock}");
            }
        }
    }
}

#[test]
fn any_other_command_runs_in_the_current_folder_itself() {
    let redis = redis_command();
    let workdir = Workdir::with("a.yaml", RIGHT);
    workdir.script("my-server", &format!("touch started; exec {}", redis.replace("{port}", "$1")));
    workdir.ttlsim(&["run", "a.yaml", "-t", "cmd:./my-server {port}"]).exits(0);
    let exists = ["started", "dump.rdb"].map(|name| workdir.path().join(name).exists());
    assert_eq!(exists, [true, false]);
}

#[test]
fn a_server_that_has_data_elsewhere_is_refused() {
    let redis = redis_command();
    let (workdir, data) = (Workdir::new(), Workdir::new());
    workdir.write("a.yaml", SAVES);
    store_data(data.path(), &redis, "");
    let (folder, server) = (data.path(), real_server("redis-8.8.0"));
    let saved = fs::read(folder.join("dump.rdb")).unwrap();
    let without_info =
        format!("python3 {FIXTURES}/wrong_server.py {{port}} {folder:?} {server:?} refuse=INFO");
    for (command, message) in [
        (format!("{redis} --dir {folder:?}"), "it already holds keys"),
        (without_info, "it already holds keys"),
        (format!("{redis} --dir {folder:?} --appendonly yes"), "it would overwrite"),
    ] {
        for line in [
            "run a.yaml",
            "run a.yaml --clock real",
            "fuzz --scenarios 1",
            "study --rate 1 --ttl 1s",
            "serve --port 0 --control-port 0",
        ] {
            let target = shell_words::quote(&command);
            workdir.line(&format!("{line} --target cmd:{target}")).exits(3).says(message);
            assert_eq!(fs::read(folder.join("dump.rdb")).unwrap(), saved);
        }
    }
}

/// Whether the process whose id is in the file still runs.
fn is_running(pid_file: &Path) -> bool {
    let pid = fs::read_to_string(pid_file).unwrap();
    fs::read_to_string(format!("/proc/{}/stat", pid.trim()))
        .is_ok_and(|stat| !stat.contains(") Z "))
}

#[test]
fn a_server_that_detaches_ends_with_the_run() {
    let redis = redis_command();
    for (before, after) in
        [("timeout 300", ""), ("env -i setsid", "& sleep 300"), ("", "--daemonize yes; sleep 300")]
    {
        for signal in [None, Some(Signal::INT), Some(Signal::KILL)] {
            let workdir = Workdir::new();
            let wait = if signal.is_some() { "200s" } else { "1ms" };
            workdir.write(
                "a.yaml",
                format!("steps: [{{advance: {wait}}}, {{cmd: EXISTS k, expect: 0}}]"),
            );
            let pid_file = workdir.path().join("pid");
            let target =
                format!("cmd:{before} {redis} --dir {{dir}} --pidfile {pid_file:?} {after}");
            let mut command = workdir.command(&["run", "a.yaml", "--clock", "real", "-t", &target]);
            command.args(["--allow-skips", "--max-wait", "300s"]).stdout(Stdio::null());
            let mut run = command.spawn().unwrap();
            eventually("the server started", || {
                pid_file.metadata().is_ok_and(|file| file.len() > 0)
            });
            signal.into_iter().for_each(|one| kill_process(Pid::from_child(&run), one).unwrap());
            assert_eq!(run.wait().unwrap().success(), signal.is_none(), "{target}");
            eventually(&format!("{target} ended"), || !is_running(&pid_file));
        }
    }
}

#[test]
fn a_daemon_that_is_refused_ends_too() {
    let workdir = Workdir::with("a.yaml", RIGHT);
    let target = "cmd:setsid sleep 1{port} >/dev/null 2>&1 & echo $! >pid; sleep 0.1";
    workdir.ttlsim(&["run", "a.yaml", "--clock", "real", "-t", target]).exits(3).says("foreground");
    eventually("the daemon ended", || !is_running(&workdir.path().join("pid")));
}
