//! The due fields that a sweep may leave for later, where there are many.
//!
//! A server keeps a few deadlines in order and many in buckets of time, and a sweep empties only the
//! buckets that are wholly over. Which bucket a deadline is in depends on the order of all earlier
//! writes, so a real server is followed, for as long after a deadline as a bucket can last.

use super::witnessed::Hashes;
use crate::context::Context;
use crate::store::Slot;
use crate::{Behaviour, Bytes, Span, UnixMs};

/// Redis's buckets are a millisecond wide, and it uses them for more hashes or fields than this.
const REDIS_LIST: usize = 16;

/// Valkey uses buckets for more fields than this. They are up to 2^13 ms wide.
const VALKEY_VECTOR: usize = 127;
const VALKEY_BUCKET: Span = Span::millis(1 << 13);

impl Context<'_> {
    /// Whether Valkey keeps the hash's deadlines in buckets.
    pub(super) fn has_wide_buckets(&mut self, slot: Slot) -> bool {
        self.hash(slot).most_volatile > VALKEY_VECTOR && self.meets(Behaviour::FieldBucketsAreSwept)
    }

    /// The deadline from which a due field of this hash may be spared, if any may. `visit` is when the
    /// sweep was booked to look at the hash.
    fn spared_from(&mut self, slot: Slot, visit: Option<UnixMs>) -> Option<UnixMs> {
        if self.has(Behaviour::FieldBucketsAreSwept) {
            return self.has_wide_buckets(slot).then(|| self.now - VALKEY_BUCKET);
        }
        let (now, hash) = (self.now, self.hash(slot));
        let is_large = !self.node.settings.encodings.is_small_hash(hash);
        let (most, earliest) = (hash.most_volatile, hash.earliest()?);
        let has_due_now = || hash.deadlines().take_while(|it| it.0 <= now).any(|it| it.0 == now);
        if visit == Some(now) && self.keys().peak() > REDIS_LIST {
            Some(earliest)
        } else {
            (is_large && most > REDIS_LIST && has_due_now()).then_some(now)
        }
    }

    /// Removes from `due` the fields that the witness has left, if it may.
    pub(super) fn spare_as_witnessed(
        &mut self,
        slot: Slot,
        visit: Option<UnixMs>,
        due: &mut Vec<Bytes>,
        witnessed: Option<&Hashes>,
    ) {
        let Some(from) = self.spared_from(slot, visit).filter(|_| !due.is_empty()) else { return };
        self.effects.nondeterministic = true;
        let Some(hashes) = witnessed else { return };
        let (real, hash) = (hashes.get(&self.keys()[slot].key), self.hash(slot));
        // Without the server's stream, only its event says that it took any.
        let was_taken =
            |name: &Bytes| real.is_some_and(|it| it.lists.is_empty() || it.fields.contains(name));
        due.retain(|name| {
            hash.get(name).and_then(|it| it.deadline) < Some(from) || was_taken(name)
        });
    }
}
