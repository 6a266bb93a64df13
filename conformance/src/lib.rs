//! The `ttlsim` command: real servers, reports, fuzzing, bisecting, studies and serving.
//!
//! A Rust project can run its scenarios from its own tests with [`assert_run`].

pub mod cli;
pub mod commands;
pub mod exit;
pub mod output;
pub mod resp;
pub mod target;

pub use cli::assert_run;
