//! What the tests share: a scratch folder to run the binary in, and real servers.
// Most tests of real servers are compiled on Linux only.
#![cfg_attr(not(target_os = "linux"), allow(dead_code))]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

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

    /// The binary, ready to be started in this folder.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ttlsim"));
        command.args(args).current_dir(self.path()).stdin(Stdio::null()).env("NO_COLOR", "1");
        command
    }

    pub fn ttlsim(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code().expect("killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(&self, code: i32) -> &Self {
        assert_eq!(self.code, code, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that the text is on standard output or standard error.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        let said = format!("{}{}", self.stdout, self.stderr);
        assert!(said.contains(text), "`{text}` is not in:\n{said}");
        self
    }

    #[track_caller]
    pub fn closes_with(&self, line: &str) -> &Self {
        assert_eq!(self.stdout.lines().last(), Some(line), "\n{}{}", self.stdout, self.stderr);
        self
    }
}

/// Says that a test cannot run for want of something, past the test harness's capture. In CI
/// nothing may be wanting.
#[track_caller]
pub fn wanting(what: &str) {
    use std::io::Write;
    assert!(std::env::var("CI").as_deref() != Ok("true"), "this test needs {what}");
    let test = std::thread::current();
    let line = format!("{} did not run: it needs {what}\n", test.name().unwrap_or("a test"));
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// The binary of a release such as `redis-8.8.0`, installed if need be. Without one, the test
/// should return: `let Some(redis) = real_server("redis-8.8.0") else { return };`.
#[track_caller]
pub fn real_server(release: &str) -> Option<PathBuf> {
    if !cfg!(target_os = "linux") {
        wanting("Linux, to hold a server's clock");
        return None;
    }
    match ttlsim::target::process::install(release.parse().unwrap()) {
        Ok(binary) => Some(binary),
        Err(error) => {
            wanting(&format!("{release}: {error}"));
            None
        }
    }
}
