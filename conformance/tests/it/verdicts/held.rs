//! Driving a server on a held clock: sound ones pass, and wrong ones fail.

mod commands;
mod crashes;
mod reclaiming;
mod sandbox;

use crate::support::{Ran, Workdir, real_server};

/// Runs the scenarios of one file on a target, with these further arguments.
fn run(yaml: &str, target: &str, more: &[&str]) -> Ran {
    let workdir = Workdir::new();
    workdir.write("a.yaml", yaml);
    workdir.ttlsim(&[&["run", "a.yaml", "--target", target], more].concat())
}

/// The text of a scenario in `fixtures/faults`.
fn fault(name: &str) -> String {
    super::workdir_with(&[name]).read(&format!("{name}.yaml"))
}

/// Those of the releases that can be installed.
fn installed<'r>(releases: &[&'r str]) -> impl Iterator<Item = &'r str> {
    releases.iter().copied().filter(|release| real_server(release).is_some())
}
