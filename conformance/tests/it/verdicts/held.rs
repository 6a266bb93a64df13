//! Driving a server on a held clock: sound ones pass, and wrong ones fail.

mod commands;
mod crashes;
mod reclaiming;
mod sandbox;

use crate::support::run;

/// The text of a scenario in `fixtures/faults`.
fn fault(name: &str) -> String {
    super::workdir_with(&[name]).read(&format!("{name}.yaml"))
}
