//! Scenarios, and everything that is done with them short of touching a socket or a process.
//!
//! Data flows one way, and the folders follow it. A [`scenario`] is read from YAML, found on disk by
//! [`suite`]. [`run`] plays it on a target and gives a transcript. The [`judge`] compares that with
//! the scenario's checks, and with a snapshot or the [`model`], which is the engine run as a whole
//! deployment. [`fuzz`], [`changes`], [`search`] and [`workload`] build on those.

pub mod changes;
pub mod fuzz;
pub mod judge;
pub mod model;
pub mod parallel;
pub mod run;
pub mod scenario;
pub mod search;
pub mod suite;
pub mod workload;
