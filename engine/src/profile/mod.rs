//! Which release the engine imitates.
//!
//! There is no one right answer across releases, so every difference is a named [`Behaviour`] in
//! one table, and a [`Profile`] is a release together with the behaviours that it has. Fixes are
//! backported, so a behaviour can come and go along version order: nothing outside the tables
//! compares versions.

mod behaviour;
pub(crate) mod releases;

use std::fmt;
use std::str::FromStr;

pub use behaviour::Behaviour;
use releases::{HISTORIC, MEASURED, RDB_VERSIONS, Releases, VALKEY, rank};

use crate::{Family, Release};

/// A measured release, perhaps with some of its behaviours changed, and perhaps [fitted](Self::fitted).
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Profile {
    /// Its place in [`MEASURED`].
    index: u8,
    is_fitted: bool,
    /// A bit for each behaviour that is the opposite of the release's.
    toggled: [u8; Behaviour::ALL.len().div_ceil(8)],
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is not a profile; those are written like `redis-7.2`, `redis-7.2.4` and `valkey-9.1`"
)]
pub struct ParseProfileError(String);

impl Profile {
    /// Every measured release, in order.
    pub fn all() -> impl DoubleEndedIterator<Item = Profile> + Clone {
        (0..MEASURED.len() as u8).map(|index| Self { index, is_fitted: false, toggled: [0; _] })
    }

    /// The measured releases from Redis 6.2 on.
    pub fn current() -> impl DoubleEndedIterator<Item = Profile> + Clone {
        Self::all().filter(|profile| !profile.is_historic())
    }

    /// The releases that conda-forge has binaries of.
    pub fn installable() -> impl DoubleEndedIterator<Item = Release> + Clone {
        MEASURED[HISTORIC..].iter().copied()
    }

    /// The profile of this release or, if it was not measured, of the most similar one that was.
    /// The same major version counts for most, because commands arrive with it.
    pub fn nearest(release: Release) -> Self {
        // Valkey 7 is Redis 7.2.4 under another name.
        let forked = release.family == Family::Valkey && release.major < 8;
        let release = if forked { Release::redis(7, 2, 4) } else { release };
        let line = |release: Release| i64::from(release.major) * 10 + i64::from(release.minor);
        let distance = |profile: &Self| {
            let other = profile.release();
            (
                other.family != release.family,
                profile.is_historic() != (release.major < 3),
                other.major.abs_diff(release.major),
                line(other).abs_diff(line(release)),
                other > release,
                rank(other).abs_diff(rank(release)),
            )
        };
        Self::all().min_by_key(distance).expect("some releases are measured")
    }

    pub fn release(self) -> Release {
        MEASURED[usize::from(self.index)]
    }

    /// Whether the release is too old to be installed, and is modelled from recorded replies.
    pub fn is_historic(self) -> bool {
        usize::from(self.index) < HISTORIC
    }

    #[inline]
    pub fn has(self, behaviour: Behaviour) -> bool {
        let bit = behaviour as usize;
        self.is_among(behaviour.releases()) != (self.toggled[bit / 8] >> (bit % 8) & 1 == 1)
    }

    /// The same release with a defect corrected.
    pub fn without(self, behaviour: Behaviour) -> Self {
        self.with(behaviour, false)
    }

    /// The same release with the behaviour added if it lacks it, and removed if it has it.
    pub fn toggled(mut self, behaviour: Behaviour) -> Self {
        let bit = behaviour as usize;
        self.toggled[bit / 8] ^= 1 << (bit % 8);
        self
    }

    /// The same behaviours with the commands of every release, for a server that is none of them.
    pub fn fitted(self) -> Self {
        Self { is_fitted: true, ..self }
    }

    #[inline]
    pub fn is_fitted(self) -> bool {
        self.is_fitted
    }

    /// The same release with the behaviour or without it.
    pub fn with(self, behaviour: Behaviour, is_present: bool) -> Self {
        if self.has(behaviour) == is_present { self } else { self.toggled(behaviour) }
    }

    /// The version of the RDB format that the release writes, in files and in `DUMP` payloads.
    pub(crate) fn rdb_version(self) -> u16 {
        let known = RDB_VERSIONS.iter().rev().find(|(releases, _)| self.is_among(*releases));
        known.expect("the first row has every release").1
    }

    /// Whether the release takes a file or payload of this version. Valkey skipped the numbers that
    /// Redis has used since they parted.
    pub(crate) fn reads_rdb_version(self, version: u16) -> bool {
        version <= self.rdb_version() && !(self.is_among(VALKEY) && (12..80).contains(&version))
    }

    #[inline]
    pub(crate) fn is_among(self, releases: Releases) -> bool {
        releases.contains(self.index)
    }
}

impl Default for Profile {
    fn default() -> Self {
        Self::nearest(Release::redis(8, 8, 0))
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.release().fmt(f)
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")?;
        let mut toggled =
            Behaviour::ALL.iter().filter(|b| self.has(**b) != self.is_among(b.releases()));
        toggled.try_for_each(|&b| write!(f, " {}{}", if self.has(b) { '+' } else { '-' }, b.name()))
    }
}

/// A line without a patch number, such as `redis-7.2`, stands for its newest measured patch.
impl FromStr for Profile {
    type Err = ParseProfileError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let release = text.parse().or_else(|_| format!("{text}.{}", u16::MAX).parse());
        release.map(Self::nearest).map_err(|_| ParseProfileError(text.to_owned()))
    }
}
