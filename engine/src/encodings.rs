//! When a server stores a collection as a listpack, which some replies depend on.
//!
//! A collection remembers the most that it has held, because a server never converts one back.

use crate::numbers::parse_int;
use crate::{Bytes, Hash, Node, Release, SortedSet, Unmodelled, Value};

/// The most entries that a collection has had, and its longest word.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Peak {
    entries: usize,
    bytes: usize,
}

impl Peak {
    /// For a collection that a command converts whatever its size.
    pub const CONVERTED: Self = Self { entries: usize::MAX, bytes: usize::MAX };

    pub fn raise<'a>(&mut self, entries: usize, words: impl IntoIterator<Item = &'a Bytes>) {
        self.entries = self.entries.max(entries);
        self.bytes = words.into_iter().map(|word| word.len()).fold(self.bytes, usize::max);
    }

    fn is_within(self, limit: Self) -> bool {
        self.entries <= limit.entries && self.bytes <= limit.bytes
    }
}

/// The largest collections that are still listpacks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Encodings {
    hash: Peak,
    sorted_set: Peak,
}

impl Default for Encodings {
    fn default() -> Self {
        Self {
            hash: Peak { entries: 512, bytes: 64 },
            sorted_set: Peak { entries: 128, bytes: 64 },
        }
    }
}

impl Encodings {
    pub fn is_small_hash(self, hash: &Hash) -> bool {
        hash.peak.is_within(self.hash)
    }

    pub fn is_small_sorted_set(self, set: &SortedSet) -> bool {
        set.peak.is_within(self.sorted_set)
    }

    /// Whether a sorted set with this many short members is a listpack.
    pub fn packs_members(self, count: usize) -> bool {
        count <= self.sorted_set.entries
    }

    /// Whether a sorted set with only this member is a listpack.
    pub fn packs_member(self, member: &Bytes) -> bool {
        Peak { entries: 1, bytes: member.len() }.is_within(self.sorted_set)
    }

    /// Changes a threshold, or gives `None` if the setting is none that this release has.
    pub fn set(
        &mut self,
        release: Release,
        name: &str,
        value: &str,
    ) -> Option<Result<(), Unmodelled>> {
        let name = name.to_ascii_lowercase();
        let has = |major, minor| {
            release.family != crate::Family::Redis || release >= Release::redis(major, minor, 0)
        };
        let older = if has(7, 0) { name.replace("listpack", "ziplist") } else { name.clone() };
        let threshold = match older.as_str() {
            "hash-max-ziplist-entries" => &mut self.hash.entries,
            "hash-max-ziplist-value" => &mut self.hash.bytes,
            "zset-max-ziplist-entries" => &mut self.sorted_set.entries,
            "zset-max-ziplist-value" => &mut self.sorted_set.bytes,
            // No reply depends on how a list or a set is stored.
            "list-max-ziplist-size" | "set-max-intset-entries" => &mut 0,
            "set-max-ziplist-entries" | "set-max-ziplist-value" if has(7, 2) && older != name => {
                &mut 0
            }
            _ => return None,
        };
        let number = parse_int(value.as_bytes()).and_then(|number| u16::try_from(number).ok());
        let bad = || Unmodelled(format!("the setting `{name} {value}`"));
        Some(number.map(|number| *threshold = number.into()).ok_or_else(bad))
    }
}

impl Node {
    /// Like [`Encodings::set`], but not over stored data, which a server converts only at its next write.
    pub(crate) fn set_threshold(
        &mut self,
        name: &str,
        value: &str,
    ) -> Option<Result<(), Unmodelled>> {
        let mut encodings = self.settings.encodings;
        Some(encodings.set(self.profile.release(), name, value)?.and_then(|()| {
            if self.entries().any(|it| matches!(it.value, Value::Hash(_) | Value::SortedSet(_))) {
                return Err(Unmodelled(format!(
                    "a change of `{}` over stored data",
                    name.to_ascii_lowercase()
                )));
            }
            self.settings.encodings = encodings;
            Ok(())
        }))
    }
}
