//! The `ttlsim` binary, run as its users run it.

mod bisect;
mod cleanup;
mod cluster;
mod coverage;
mod docs;
mod faults;
mod fuzz;
mod live;
mod matrix;
mod reports;
mod run;
mod serve;
mod servers;
mod stored;
mod study;
mod support;
mod verdicts;
