//! The `ttlsim` command: real servers, reports, fuzzing, bisecting, studies and serving.
//!
//! A Rust project can run its scenarios from its own tests with [`assert_run`].

pub mod bisect;
pub mod cli;
pub mod exit;
pub mod fuzz;
pub mod html;
pub mod live;
pub mod matrix;
pub mod output;
pub mod profiles;
pub mod resp;
pub mod run;
pub mod schema;
pub mod serve;
pub mod server;
pub mod study;
pub mod target;
pub mod terminal;

pub use cli::assert_run;
