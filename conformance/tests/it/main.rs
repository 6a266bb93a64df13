//! The `ttlsim` binary, run as its users run it.
// The tests of real servers are compiled on Linux only, which leaves their helpers unused elsewhere.
#![cfg_attr(not(target_os = "linux"), allow(unused))]

mod bisect;
mod cleanup;
mod clocks;
mod coverage;
mod deployments;
mod docs;
mod explore;
mod faults;
mod fuzz;
mod import;
mod instant;
mod known;
mod layout;
mod live;
mod matrix;
mod parsers;
mod prerequisites;
mod reports;
mod run;
mod serve;
mod servers;
mod stored;
mod study;
mod support;
mod target_files;
mod third_party;
mod verdicts;
