//! The `ttlsim` binary, run as its users run it.

mod cleanup;
mod cluster;
mod coverage;
mod faults;
mod servers;
mod support;
