//! The servers that scenarios run on.
//!
//! A [`Spec`] is a target as the user spells it. A server that ttlsim starts is a [`process`], and
//! normally runs on a [`held`] clock. One at a URL, or started with `--clock real`, is [`live`].
//! Both ways share the other modules: what a server can do, its [`settings`] and `events`, and
//! which commands need special handling or may reach [`outside`] its folder.

mod capabilities;
pub mod class;
pub(crate) mod events;
mod file;
pub mod held;
mod launcher;
pub mod live;
mod lua;
pub mod outside;
pub mod process;
pub mod range;
pub mod settings;
mod spec;

pub use ttlsim_sim::judge::NamedProfile;
use ttlsim_sim::run::target::TargetError;

pub use self::file::{KEYS as FILE_KEYS, TargetFile, feature};
pub use self::launcher::{Launcher, Lease};
pub use self::process::Program;
pub use self::spec::{
    Spec, TargetKind, fitted_note, named_profile, nearest_profile_note, node_target,
};

type Result<T, E = TargetError> = std::result::Result<T, E>;

/// A server setting and its value, as `CONFIG SET` takes them.
pub type Setting = (String, String);

/// The error for something that ttlsim itself could not do, which is no server's fault.
fn cannot(what: &str, why: impl std::fmt::Display) -> TargetError {
    TargetError::Unavailable(format!("cannot {what}: {why}"))
}
