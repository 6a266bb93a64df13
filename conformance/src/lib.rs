//! The `ttlsim` command: real servers, reports, fuzzing, bisecting, studies and serving.
//!
//! A Rust project can run its scenarios from its own tests with [`assert_run`].

mod backend;
mod capture;
mod causes;
mod cli;
mod commands;
mod exit;
mod fitted;
mod known;
mod output;
mod resp;
mod selection;
mod serving;
mod target;
mod traffic;

pub use cli::{assert_run, main};

/// What this crate's own integration tests and benchmarks use. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::capture::{Scripts, read as read_capture};
    pub use crate::resp::request::Parser;
    pub use crate::resp::{Connection, Decoder, Frame, info, items, text};
    pub use crate::target::FILE_KEYS;
    pub use crate::target::held::{Deployment, claimed_release};
    pub use crate::target::process::{Address, Process, Program, Socket, install};
    pub use crate::target::settings::Overrides;
}
