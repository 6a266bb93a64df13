//! Scenarios, and everything that is done with them short of touching a socket or a process.

pub mod action;
pub mod scenario;
pub mod target;
pub mod topology;
