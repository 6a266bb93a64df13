//! How many entries a group has read, and how many it has left. A server keeps counts that deletions
//! can spoil, and then answers nil.

use super::GroupAt;
use crate::context::Context;
use crate::errors::Fallible;
use crate::numbers::int;
use crate::store::{Group, Stream, StreamId};
use crate::{Behaviour, Bytes};

/// A count that a client sets.
pub fn count(cx: &mut Context, word: &Bytes) -> Fallible<i64> {
    match int(word)? {
        count if count > i64::MAX / 2 => Err(cx.unmodelled("a count of entries that may overflow")),
        count => Ok(count),
    }
}

/// The rules of one release.
#[derive(Clone, Copy)]
pub struct Rules {
    distrusts_deletions: bool,
    sees_trims: bool,
    uses_length: bool,
}

impl Rules {
    /// What `count` gives under the release's rules. It notes the behaviours that made a difference.
    pub fn apply(
        cx: &mut Context,
        at: GroupAt,
        count: impl Fn(Self, &Stream, &Group) -> Option<i64>,
    ) -> Option<i64> {
        let work = |cx: &mut Context, rules| {
            let stream = &*at.stream(cx);
            count(rules, stream, &stream.groups[at.name])
        };
        let rules = Self {
            distrusts_deletions: cx.has(Behaviour::ReadCountsDistrustDeletions),
            sees_trims: cx.has(Behaviour::ReadCountsSeeTrims),
            uses_length: cx.has(Behaviour::LagUsesLength),
        };
        let result = work(cx, rules);
        for (behaviour, without) in [
            (Behaviour::ReadCountsDistrustDeletions, Self { distrusts_deletions: false, ..rules }),
            (Behaviour::ReadCountsSeeTrims, Self { sees_trims: false, ..rules }),
            (Behaviour::LagUsesLength, Self { uses_length: false, ..rules }),
        ] {
            if result != work(cx, without) {
                cx.meets(behaviour);
            }
        }
        result
    }

    fn has_deletion_from(self, stream: &Stream, id: StreamId) -> bool {
        !stream.is_empty()
            && stream.max_deleted != StreamId::MIN
            && id <= stream.max_deleted
            && (self.distrusts_deletions || stream.first_id() <= stream.max_deleted)
    }

    /// How many entries were added up to an id, if the stream's own counts tell.
    fn added_up_to(self, stream: &Stream, id: StreamId) -> Option<i64> {
        let (first, deleted) = (stream.first_id(), stream.max_deleted);
        if stream.added == 0 || (stream.is_empty() && id <= stream.last_id) {
            Some(stream.added)
        } else if self.distrusts_deletions && id != StreamId::MIN && id < deleted {
            None
        } else if id >= stream.last_id {
            (id == stream.last_id).then_some(stream.added)
        } else {
            let is_whole = deleted == StreamId::MIN || deleted < first;
            (is_whole && id <= first)
                .then(|| stream.added - stream.len() as i64 + i64::from(id == first))
        }
    }

    /// The group's count once it has read the next entry, which has this id.
    pub fn read_after(self, stream: &Stream, group: &Group, id: StreamId) -> Option<i64> {
        let from = if self.distrusts_deletions { group.last_id } else { id };
        let was_trimmed = self.sees_trims && group.last_id < stream.first_id();
        let is_sound = !was_trimmed && !self.has_deletion_from(stream, from);
        match group.read {
            Some(read) if is_sound => Some(read + 1),
            _ => self.added_up_to(stream, id),
        }
    }

    pub fn lag(self, stream: &Stream, group: &Group) -> Option<i64> {
        let is_all_ahead = group.last_id.max(stream.max_deleted) < stream.first_id();
        if stream.added == 0 || (self.uses_length && (stream.is_empty() || is_all_ahead)) {
            return Some(stream.len() as i64);
        }
        let read = group.read.filter(|_| !self.has_deletion_from(stream, group.last_id));
        Some(stream.added - read.or_else(|| self.added_up_to(stream, group.last_id))?)
    }
}
