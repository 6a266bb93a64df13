//! How a command ends. The codes are an interface: CI scripts act on them.

use std::fmt;

use ttlsim_sim::judge::played::Gap;
use ttlsim_sim::run::target::TargetError;
use ttlsim_sim::suite::LoadError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Ok = 0,
    /// A difference, or the server crashed or hung.
    Difference = 1,
    /// Bad usage or a bad scenario.
    Usage = 2,
    /// The target could not be started, reached or held.
    Unavailable = 3,
    /// Nothing ran, or `bisect` found no change.
    Nothing = 4,
    /// Nothing failed, but the target's limits left something skipped or uncompared.
    Incomplete = 5,
}

impl Exit {
    /// The one of the two that takes precedence.
    pub fn or(self, other: Exit) -> Exit {
        [Self::Usage, Self::Unavailable, Self::Difference, Self::Nothing, Self::Incomplete]
            .into_iter()
            .find(|&exit| exit == self || exit == other)
            .unwrap_or(Self::Ok)
    }
}

impl From<&Gap> for Exit {
    fn from(gap: &Gap) -> Self {
        match gap {
            Gap::Unavailable(_) => Self::Unavailable,
            Gap::TooLarge(_) => Self::Usage,
            Gap::Limit(_) | Gap::Unmodelled(_) | Gap::Unsteady(_) => Self::Incomplete,
        }
    }
}

/// A reason to stop, for standard error.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub exit: Exit,
    pub message: String,
}

impl Error {
    pub fn usage(message: impl fmt::Display) -> Self {
        Self { exit: Exit::Usage, message: message.to_string() }
    }

    pub fn unavailable(message: impl fmt::Display) -> Self {
        Self { exit: Exit::Unavailable, message: message.to_string() }
    }
}

/// For an error that keeps a command from starting its work.
impl From<TargetError> for Error {
    fn from(error: TargetError) -> Self {
        match &error {
            TargetError::TooLarge(_) => Self::usage(error),
            _ => Self::unavailable(error.with_log()),
        }
    }
}

impl From<Vec<LoadError>> for Error {
    fn from(errors: Vec<LoadError>) -> Self {
        Self::usage(errors.iter().map(ToString::to_string).collect::<Vec<_>>().join("\nerror: "))
    }
}
