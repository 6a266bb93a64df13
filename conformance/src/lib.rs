//! The `ttlsim` command.

pub mod resp;
pub mod server;
