//! Scenarios, and everything that is done with them short of touching a socket or a process.
//!
//! Data flows one way. [`read`] turns YAML into a [`scenario`]; the [`runner`] plays it on a
//! [`target`] and gets a [`transcript`]; the [`judge`] holds that against the scenario's own
//! [`check`]s and against a [`snapshot`] or the [`model`], which is the engine run as a
//! [`simulated`] cluster.

pub mod fuzz;
pub mod judge;
pub mod model;
pub mod parallel;
pub mod run;
pub mod scenario;
pub mod search;
pub mod suite;
pub mod workload;
