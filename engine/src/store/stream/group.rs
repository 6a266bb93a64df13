//! A consumer group: how far it has read, and which entries its consumers have not acknowledged.

use std::collections::{BTreeMap, BTreeSet};

use super::StreamId;
use crate::{Bytes, UnixMs};

#[derive(Clone, Debug, Default)]
pub(crate) struct Group {
    pub last_id: StreamId,
    /// How many of the stream's entries it has passed, if that is known.
    pub read: Option<i64>,
    pub pending: BTreeMap<StreamId, Pending>,
    pub consumers: BTreeMap<Bytes, Consumer>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pending {
    pub consumer: Bytes,
    pub delivered: UnixMs,
    pub deliveries: i64,
}

#[derive(Clone, Debug)]
pub(crate) struct Consumer {
    /// When it last asked for entries, and when it last got one that is now pending.
    pub seen: UnixMs,
    pub active: Option<UnixMs>,
    pub pending: BTreeSet<StreamId>,
}

impl Group {
    /// Makes an entry pending with a consumer of the group, in place of any other.
    pub fn assign(&mut self, id: StreamId, pending: Pending, now: UnixMs) {
        self.release(id);
        let consumer = self.consumers.get_mut(&pending.consumer).expect("the caller created it");
        consumer.pending.insert(id);
        consumer.active = Some(now);
        self.pending.insert(id, pending);
    }

    pub fn release(&mut self, id: StreamId) -> bool {
        let owner = self.pending.remove(&id).and_then(|it| self.consumers.get_mut(&it.consumer));
        owner.is_some_and(|owner| owner.pending.remove(&id))
    }
}
