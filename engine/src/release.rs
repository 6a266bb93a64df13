//! The name of one release of one server.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    Redis,
    Valkey,
}

/// An exact release, such as `redis-7.4.7`. Releases sort by family, then by version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    pub family: Family,
    pub major: u16,
    pub minor: u16,
    pub patch: u16,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a release; those are written like `redis-7.4.7` and `valkey-9.1.0`")]
pub struct ParseReleaseError(String);

impl Release {
    pub const fn redis(major: u16, minor: u16, patch: u16) -> Self {
        Self { family: Family::Redis, major, minor, patch }
    }

    pub const fn valkey(major: u16, minor: u16, patch: u16) -> Self {
        Self { family: Family::Valkey, major, minor, patch }
    }
}

impl Family {
    pub fn name(self) -> &'static str {
        match self {
            Self::Redis => "redis",
            Self::Valkey => "valkey",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        [Self::Redis, Self::Valkey].into_iter().find(|f| name.eq_ignore_ascii_case(f.name()))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}.{}.{}", self.family.name(), self.major, self.minor, self.patch)
    }
}

impl FromStr for Release {
    type Err = ParseReleaseError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = || {
            let (family, version) = text.split_once('-')?;
            let mut numbers = version.splitn(3, '.').map(|number| number.parse().ok());
            let (major, minor, patch) = (numbers.next()??, numbers.next()??, numbers.next()??);
            Some(Self { family: Family::named(family)?, major, minor, patch })
        };
        parse().ok_or_else(|| ParseReleaseError(text.to_owned()))
    }
}
