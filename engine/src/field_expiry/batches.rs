//! The batches in which a sweep reclaims due fields. Each batch raises one `hexpired`.
//!
//! Valkey takes a fixed number of a hash's fields at a time. Redis has one quota for all the hashes of
//! a database, and starts a batch each time that the quota runs out. Which hash that falls in depends
//! on the order of hashes that are due together, so a real server is followed, up to the number of
//! times that its quota can have run out.

use super::witnessed::Hashes;
use crate::context::Context;
use crate::store::Slot;
use crate::{Behaviour, Bytes, Node};

/// Redis shares these among the ticks of a second.
const FIELDS_PER_SECOND: usize = 10_000;

impl Node {
    /// The fields in a full batch of Valkey's, at the least `active-expire-effort`.
    pub const FIELD_BATCH: usize = 80;
}

/// The batches of one sweep of one database.
pub struct Batches {
    /// The most fields in a batch.
    size: usize,
    /// Whether hashes share a batch's room, as on Redis.
    is_shared: bool,
    /// The fields that earlier hashes have had in this sweep.
    taken: usize,
    /// How many more times the shared quota can run out within a hash.
    splits_left: usize,
    /// What a real server did to each hash, if one is being followed.
    witnessed: Option<Hashes>,
}

impl Batches {
    /// For a sweep in which `due` fields are due, at least one.
    pub fn new(cx: &mut Context, due: usize, witnessed: Option<Hashes>) -> Self {
        let is_shared = !cx.has(Behaviour::ExpiredFieldsPropagateTogether);
        let effort = cx.node.settings.active_expire_effort as usize;
        let size = match is_shared {
            true => FIELDS_PER_SECOND / cx.node.settings.hz as usize,
            false => Node::FIELD_BATCH + Node::FIELD_BATCH / 4 * (effort - 1),
        };
        let meets_quota = is_shared && due >= size;
        cx.node.cycle.has_met_field_quota |= meets_quota;
        cx.effects.nondeterministic |= meets_quota;
        Self { size, is_shared, taken: 0, splits_left: (due - 1) / size, witnessed }
    }

    /// For a hash whose key is due too: keeps the fields that are reclaimed before the key.
    pub fn keep_witnessed(&self, key: &Bytes, due: &mut Vec<Bytes>) {
        match self.witnessed.as_ref().map(|hashes| hashes.get(key)) {
            // Redis takes the key as soon as the quota has run out.
            None if self.is_shared => due.truncate(self.size - self.taken % self.size),
            None | Some(None) => due.clear(),
            Some(Some(hash)) if self.is_shared && !hash.fields.is_empty() => {
                due.retain(|name| hash.fields.contains(name));
            }
            Some(Some(_)) => {}
        }
    }

    /// The batches of one hash's due fields.
    pub fn split(&mut self, cx: &mut Context, slot: Slot, due: &[Bytes]) -> Vec<Vec<Bytes>> {
        let key = &cx.keys()[slot].key.clone();
        // The end of one of Valkey's buckets can end a batch early.
        if cx.has_wide_buckets(slot)
            && let Some(real) = self.witnessed.as_ref().and_then(|hashes| hashes.get(key))
            && real.lists.iter().map(Vec::len).sum::<usize>() == due.len()
            && real.lists.iter().all(|list| list.len() <= self.size)
            && due.iter().all(|name| real.fields.contains(name))
        {
            return real.lists.clone();
        }
        if !self.is_shared || due.is_empty() {
            return due.chunks(self.size).map(<[_]>::to_vec).collect();
        }
        let least = due.len().div_ceil(self.size);
        let count = match &self.witnessed {
            None => (self.taken % self.size + due.len()).div_ceil(self.size),
            Some(hashes) => hashes.get(key).map_or(0, |hash| hash.batches),
        };
        let count = count.min(self.splits_left + 1).clamp(least, due.len());
        self.splits_left = self.splits_left.saturating_sub(count - 1);
        self.taken += due.len();
        // Redis propagates each field by itself, so only the number of its batches shows.
        let border = |batch: usize| due.len() * batch / count;
        (0..count).map(|batch| due[border(batch)..border(batch + 1)].to_vec()).collect()
    }
}
