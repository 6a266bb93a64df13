//! Playing a scenario: the [`runner`] hands its steps to a [`target`] and gets a [`transcript`].

pub(crate) mod instant;
pub(crate) mod normalise;
pub mod runner;
pub mod size;
pub mod target;
pub mod transcript;
mod waits;
