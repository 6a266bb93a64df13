//! How long the sampled cycle may leave a dead key.
//!
//! Chance decides which tick finds a dead key, but a cursor reaches every key within a lap of its
//! table. A node that follows a real server therefore lists the keys that are due and counts ticks.
//! It reclaims a listed key that outlasts the limit, so a server that keeps the key differs from it.

use std::collections::BTreeMap;

use crate::context::Context;
use crate::store::Slot;
use crate::{Behaviour, Bytes, Db, Effects, Node, Role, UnixMs};

/// A small table is walked in a tick, or in two if the first starts near its end. The rest is margin.
const LEAST_TICKS: usize = 8;

/// A tick tests 20 keys, or passes the buckets that 20 keys would fill. A resize can cost a lap, so
/// this allows for five laps.
const KEYS_PER_TICK: usize = 4;

/// A table that has held more keys than this can become so sparse that the cycle passes over it.
const NEVER_SPARSE: usize = 64;

/// A sparse table waits to be shrunk. A tick finishes one resize, and each of two tables in each
/// database can need two.
const RESIZING_TICKS: usize = 4 * Db::COUNT as usize;

/// A cycle that picks at random misses one of `n` keys for `64 + 16n` ticks less than once in 10¹².
const RANDOM_LEAST_TICKS: usize = 64;
const RANDOM_TICKS_PER_KEY: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Lateness {
    /// The most keys that the cycle has had to choose from in one table.
    most_keys: usize,
    /// The keys that were due at `listed_at`, with their deadlines.
    listed: Vec<(Db, Bytes, UnixMs)>,
    listed_at: Option<UnixMs>,
    /// The ticks since then.
    ticks: usize,
    /// On a replica, the deadlines that its own clients set. Only these are sure to be sampled: a
    /// tick may have struck a key off the replica's list while the key had no timeout.
    pub own_deadlines: BTreeMap<(Db, Bytes), UnixMs>,
}

impl Node {
    /// Counts a tick of a real server that is being followed. Call it before [`tick`](Self::tick),
    /// once for every tick, whether or not anything is due.
    pub fn reclaim_overdue(&mut self, now: UnixMs, effects: &mut Effects) {
        self.check_pause(now);
        if !self.settings.active_expiry || self.pause.is_some() {
            return;
        }
        let tables = self.dbs.iter().map(|keys| keys.deadlines.len());
        let keys = tables.fold(self.own_volatile.len(), usize::max);
        let lateness = &mut self.cycle.lateness;
        lateness.most_keys = lateness.most_keys.max(keys);
        lateness.ticks += 1;
        let mut listed = std::mem::take(&mut lateness.listed);
        // While the clock was set back, the cursor may have found the listed keys alive.
        if lateness.listed_at > Some(now) {
            listed.clear();
        }
        let is_late = lateness.ticks >= self.tick_limit();
        let mut cx = Context::background(self, now, effects);
        while let Some((db, key, deadline)) = listed.last() {
            cx.db = *db;
            match cx.keys().find(key).filter(|&slot| cx.sampled_deadline(slot) == Some(*deadline)) {
                Some(slot) if is_late => cx.reclaim(slot),
                Some(_) => break,
                None => {}
            }
            listed.pop();
        }
        if listed.is_empty() {
            listed = cx.dead_keys();
            (self.cycle.lateness.listed_at, self.cycle.lateness.ticks) = (Some(now), 0);
        }
        self.cycle.lateness.listed = listed;
    }

    /// The ticks within which the release's cycle finds a dead key.
    fn tick_limit(&self) -> usize {
        let keys = self.cycle.lateness.most_keys;
        if self.role == Role::Replica || self.profile.has(Behaviour::CyclePicksAtRandom) {
            return RANDOM_LEAST_TICKS + RANDOM_TICKS_PER_KEY * keys;
        }
        LEAST_TICKS + keys / KEYS_PER_TICK + if keys > NEVER_SPARSE { RESIZING_TICKS } else { 0 }
    }
}

impl Context<'_> {
    /// The key's deadline, if this node's own cycle is sure to test it.
    fn sampled_deadline(&self, slot: Slot) -> Option<UnixMs> {
        let is_own = |deadline: &UnixMs| {
            let key = (self.db, self.keys()[slot].key.clone());
            self.node.own_volatile.contains(&key)
                && self.node.cycle.lateness.own_deadlines.get(&key) == Some(deadline)
        };
        self.deadline(slot).filter(|deadline| self.node.role == Role::Primary || is_own(deadline))
    }

    /// The dead keys that this node's own cycle should find, in every database.
    fn dead_keys(&mut self) -> Vec<(Db, Bytes, UnixMs)> {
        let mut dead = Vec::new();
        if self.node.role == Role::Replica && self.node.own_volatile.is_empty() {
            return dead;
        }
        for db in Db::all().take(self.node.dbs.len()) {
            self.db = db;
            let deadlines = &self.keys().deadlines;
            if deadlines.earliest().is_some_and(|(earliest, _)| earliest < self.now) {
                let all = (0..deadlines.len()).map(|index| deadlines.nth(index));
                dead.extend(
                    all.filter(|&(at, slot)| {
                        at < self.now && self.sampled_deadline(slot).is_some()
                    })
                    .map(|(at, slot)| (db, self.keys()[slot].key.clone(), at)),
                );
            }
        }
        dead
    }
}
