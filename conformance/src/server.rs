//! Servers that we start.
//!
//! Each layer adds one thing to the one before:
//!
//! - a [`Process`] is a [`Program`] that listens, in a scratch folder that cannot outlive us;
//! - a [`Server`] is a process whose clocks are held, and whose background cycle runs when told to;
//! - a [`Cluster`] is the servers of one scenario, with their events and propagation recorded.

mod clock;
mod cluster;
mod held;
mod hold_proof;
mod install;
mod os;
mod patience;
mod process;
mod program;
mod sandbox;
mod scratch;
mod settings;
mod socket;
mod sweep;
mod user_data;

pub use cluster::{Care, Cluster, care, refusal, setting_refusal};
pub use held::{Server, claimed_release};
pub use install::{cache_dir, install, is_installed};
pub use process::Process;
pub use program::Program;
pub use sandbox::Sandbox;
pub use scratch::Scratch;
pub use settings::{Overrides, View};
pub use socket::{Address, Socket};

type Result<T, E = ttlsim_sim::target::TargetError> = std::result::Result<T, E>;

/// A server setting and its value, as `CONFIG SET` takes them.
pub type Setting = (String, String);
