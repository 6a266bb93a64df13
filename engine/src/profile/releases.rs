//! The releases that have been measured, and sets of them for the tables to name.

use crate::{Family, Release};

/// In order. The first [`HISTORIC`] are known only from recorded replies.
pub(crate) const MEASURED: [Release; 27] = [
    Release::redis(2, 0, 4),
    Release::redis(2, 4, 18),
    Release::redis(2, 6, 17),
    Release::redis(6, 2, 5),
    Release::redis(6, 2, 6),
    Release::redis(7, 0, 0),
    Release::redis(7, 0, 4),
    Release::redis(7, 0, 10),
    Release::redis(7, 0, 11),
    Release::redis(7, 0, 12),
    Release::redis(7, 2, 0),
    Release::redis(7, 2, 1),
    Release::redis(7, 2, 2),
    Release::redis(7, 2, 3),
    Release::redis(7, 2, 4),
    Release::redis(7, 2, 5),
    Release::redis(7, 2, 7),
    Release::redis(7, 2, 8),
    Release::redis(7, 2, 11),
    Release::redis(7, 4, 0),
    Release::redis(7, 4, 7),
    Release::redis(8, 6, 0),
    Release::redis(8, 6, 1),
    Release::redis(8, 6, 2),
    Release::redis(8, 8, 0),
    Release::valkey(9, 0, 3),
    Release::valkey(9, 1, 0),
];

pub(crate) const HISTORIC: usize = 3;

/// A release's version of the RDB format is in the last row that has it.
pub(super) const RDB_VERSIONS: [(Releases, u16); 9] = [
    (ALL, 1),
    (redis(2, 6, 0), 6),
    (redis(6, 2, 0), 9),
    (redis(7, 0, 0), 10),
    (redis(7, 2, 0), 11),
    (redis(7, 4, 0), 12),
    (redis(8, 6, 0), 13),
    (redis(8, 8, 0), 14),
    (VALKEY, 80),
];

/// A set of measured releases, a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Releases(u64);

pub(crate) const REDIS: Releases = redis(0, 0, 0);
pub(crate) const VALKEY: Releases = valkey(0, 0, 0);
pub(crate) const ALL: Releases = REDIS.and(VALKEY);

/// Redis from this version on.
pub(crate) const fn redis(major: u16, minor: u16, patch: u16) -> Releases {
    Releases::from(Release::redis(major, minor, patch))
}

/// Valkey from this version on.
pub(crate) const fn valkey(major: u16, minor: u16, patch: u16) -> Releases {
    Releases::from(Release::valkey(major, minor, patch))
}

/// Redis from this version on, and all of Valkey.
pub(crate) const fn since(major: u16, minor: u16, patch: u16) -> Releases {
    redis(major, minor, patch).and(VALKEY)
}

/// Redis before this version.
pub(crate) const fn before(major: u16, minor: u16, patch: u16) -> Releases {
    REDIS.but(redis(major, minor, patch))
}

/// A number that grows with the version, within a family.
pub(crate) const fn rank(release: Release) -> u64 {
    (release.major as u64) << 32 | (release.minor as u64) << 16 | release.patch as u64
}

impl Releases {
    const fn from(first: Release) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < MEASURED.len() {
            let release = MEASURED[index];
            let related = matches!(
                (release.family, first.family),
                (Family::Redis, Family::Redis) | (Family::Valkey, Family::Valkey)
            );
            if related && rank(release) >= rank(first) {
                bits |= 1 << index;
            }
            index += 1;
        }
        Self(bits)
    }

    pub const fn and(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    pub const fn but(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Whether the set has the release at this place in [`MEASURED`].
    #[inline]
    pub const fn contains(self, index: u8) -> bool {
        self.0 >> index & 1 == 1
    }
}
