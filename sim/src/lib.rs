//! Scenarios, and everything that is done with them short of touching a socket or a process.
//!
//! Data flows one way. [`read`] turns YAML into a [`scenario`]; the [`runner`] plays it on a
//! [`target`] and gets a [`transcript`]; the [`judge`] holds that against the scenario's own
//! [`check`]s and against a [`snapshot`] or the [`model`], which is the engine run as a
//! [`simulated`] cluster.

pub mod action;
pub mod check;
pub mod expect;
pub mod fuzz;
pub mod generate;
pub mod judge;
pub mod model;
pub mod normalise;
pub mod parallel;
pub mod read;
pub mod realtime;
pub mod requires;
pub mod runner;
pub mod scenario;
pub mod search;
pub mod simulated;
pub mod size;
pub mod snapshot;
pub mod suite;
pub mod target;
pub mod topology;
pub mod transcript;
pub mod workload;
pub mod write;
