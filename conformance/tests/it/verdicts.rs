//! Inputs that could get a wrong verdict, or do harm, each with its right result.
#![cfg(target_os = "linux")]

mod false_passes;
mod harm;
mod held;
mod reading;
pub mod settings;

use crate::support::{Workdir, python, real_server};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

/// A folder with copies of these scenarios from `fixtures/faults`, each as `NAME.yaml`.
pub fn workdir_with(names: &[&str]) -> Workdir {
    let workdir = Workdir::new();
    for name in names {
        let scenario = std::fs::read(format!("{FIXTURES}/faults/{name}.yaml")).unwrap();
        workdir.write(&format!("{name}.yaml"), scenario);
    }
    workdir
}

/// The target that runs Redis 8.8.0 behind `fixtures/wrong_server.py`, in these modes.
pub fn wrong_server(modes: &str) -> String {
    let (python, redis) = (python(), real_server("redis-8.8.0"));
    format!("cmd:{python:?} '{FIXTURES}/wrong_server.py' {{port}} {{dir}} {redis:?} {modes}")
}
