//! Under default settings ttlsim loses no file, leaves no process, shows no password, keeps within
//! its size limits and prints nothing that a terminal obeys.

mod files;
mod passwords;
mod servers;
mod sizes;
mod text;

use crate::support::{Ran, Workdir, eventually, real_server};

const RIGHT: &str = "steps: [SET k v EX 9, {cmd: EXISTS k, expect: 1}]";
const WRONG: &str = "steps: [SET k v EX 9, {cmd: EXISTS k, expect: 2}]";

/// The options for all three reports of a run, and the files that they name.
const REPORTS: &str = "--junit r.xml --json r.json --html r.html";
const REPORT_FILES: [&str; 3] = ["r.xml", "r.json", "r.html"];

/// What a run printed, and each of its reports that exists.
fn outputs(workdir: &Workdir, ran: &Ran) -> Vec<String> {
    let written = REPORT_FILES.into_iter().filter(|name| workdir.path().join(name).exists());
    written.map(|name| workdir.read(name)).chain([ran.said()]).collect()
}

/// A shell command that starts Redis on a loopback port.
fn redis_command() -> String {
    format!("{:?} --bind 127.0.0.1 --port {{port}}", real_server("redis-8.8.0"))
}
