//! The subcommands. Each takes its arguments and gives a report, and none imports another.

pub mod bisect;
pub mod explore;
pub mod fuzz;
pub mod import;
pub mod matrix;
pub mod profiles;
pub mod run;
pub mod schema;
pub mod serve;
pub mod study;

use std::path::PathBuf;

use ttlsim_sim::suite::{self, Case};

use crate::exit::Error;

/// The cases at these paths, or with none, the built-in suite.
fn load_cases(paths: &[PathBuf]) -> Result<Vec<Case>, Error> {
    Ok(if paths.is_empty() {
        suite::load_built_in(ttlsim_cases::FILES)
    } else {
        suite::load(paths)
    }?)
}
