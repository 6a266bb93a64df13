//! What the tests share: a scratch folder to run the binary in, and assertions on how it ended.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

pub use crate::prerequisites::{python, real_server};

/// The releases that every change is tested on.
pub const RELEASES: [&str; 10] = [
    "redis-6.2.6",
    "redis-7.0.0",
    "redis-7.0.12",
    "redis-7.2.11",
    "redis-7.4.0",
    "redis-7.4.7",
    "redis-8.6.0",
    "redis-8.8.0",
    "valkey-9.0.3",
    "valkey-9.1.0",
];

/// An empty folder in which `ttlsim` runs.
pub struct Workdir(tempfile::TempDir);

/// How a run of the binary ended.
#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Workdir {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds this one file.
    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        Self::new().and(name, content)
    }

    pub fn and(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Writes an executable shell script, and returns its path.
    pub fn script(&self, name: &str, body: &str) -> String {
        // Another test's fork may still hold a file that this process wrote, which then cannot be run.
        let (draft, path) =
            (self.write("draft", format!("#!/bin/sh\n{body}\n")), self.write(name, ""));
        Ran::of(Command::new("install").arg(draft).arg(&path)).exits(0);
        path.display().to_string()
    }

    /// The binary, ready to be started in this folder.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ttlsim"));
        command.args(args).current_dir(self.path()).stdin(Stdio::null()).env("NO_COLOR", "1");
        command
    }

    pub fn ttlsim(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// Runs the binary with these arguments, split as a shell would split them.
    pub fn line(&self, line: &str) -> Ran {
        Ran::of(self.command(&[]).args(shell_words::split(line).unwrap()))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        Self::ended(command.output().unwrap())
    }

    pub fn ended(output: Output) -> Self {
        Self {
            code: output.status.code().expect("killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "\n{}", self.said());
        self
    }

    /// Standard output and then standard error.
    pub fn said(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Asserts that the text is on standard output or standard error.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.said().contains(text), "`{text}` is not in:\n{}", self.said());
        self
    }

    #[track_caller]
    pub fn closes_with(&self, line: &str) -> &Self {
        assert_eq!(self.stdout.lines().last(), Some(line), "\n{}", self.said());
        self
    }
}

/// Runs the scenarios of one file on a target, with these further options.
pub fn run(yaml: &str, target: &str, options: &[&str]) -> Ran {
    Workdir::with("a.yaml", yaml)
        .ttlsim(&[&["run", "a.yaml", "--target", target], options].concat())
}

/// Runs the built-in cases that have files, and reads the report.
pub fn run_suite(target: &str, options: &[&str]) -> (Ran, Value) {
    run_whole_suite(target, &[&["--exclude", "variant", "--exclude", "large/"], options].concat())
}

/// The same with the generated cases, which take several times as long.
pub fn run_whole_suite(target: &str, options: &[&str]) -> (Ran, Value) {
    let workdir = Workdir::new();
    let ran = workdir.ttlsim(&[&["run", "--json", "r.json", "--target", target], options].concat());
    assert!(workdir.path().join("r.json").exists(), "{}", ran.stderr);
    (ran, workdir.json("r.json"))
}

/// Waits for the condition, and fails the test after a minute.
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}
