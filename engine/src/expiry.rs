//! When a key is dead, and how it is reclaimed: by an access, or by a complete sweep.
//!
//! A key is alive at exactly its deadline. Once past it, a primary reclaims the key when it is
//! looked up and tells its replicas. A replica only hides it from clients, by its own clock, and to
//! the commands of the primary and of the AOF no key is ever dead.

use crate::clients::Presence;
use crate::context::{Access, Context, Origin};
use crate::idle::Accessed;
use crate::notifications::Classes;
use crate::store::Slot;
use crate::{Behaviour, Bytes, Db, Effects, Node, Role, UnixMs};

impl Context<'_> {
    #[inline]
    pub fn deadline(&self, slot: Slot) -> Option<UnixMs> {
        self.keys().deadlines.get(slot)
    }

    /// A server stores -1 to mean no deadline, which a writable replica can be made to store.
    #[inline]
    pub fn known_deadline(&self, slot: Slot) -> Option<UnixMs> {
        self.deadline(slot).filter(|&deadline| deadline != UnixMs(-1))
    }

    #[inline]
    pub fn is_dead(&self, slot: Slot) -> bool {
        self.origin == Origin::Client && self.keys().deadlines.has_passed(slot, self.now)
    }

    pub fn presence(&self, db: Db, key: &[u8]) -> Presence {
        let found = self.node.dbs.get(db.index()).and_then(|keys| Some((keys, keys.find(key)?)));
        match found {
            None => Presence::Missing,
            Some((keys, slot)) if keys.deadlines.has_passed(slot, self.now) => Presence::Dead,
            Some(_) => Presence::Alive,
        }
    }

    /// Whether a command that sets this deadline deletes instead. The present counts as past.
    #[inline]
    pub fn is_past(&self, deadline: UnixMs) -> bool {
        deadline <= self.now && self.decides_expiry()
    }

    /// The slot of a key that is alive for this access. A dead one is reclaimed, or hidden.
    #[inline]
    pub fn find(&mut self, key: &[u8], access: Access) -> Option<Slot> {
        let found = self.look_up(key, access);
        match (found, access) {
            (Some(slot), Access::Read | Access::Write)
                if !self.node.clients[self.client].keeps_idle_times || self.name() == "TOUCH" =>
            {
                self.keys_mut()[slot].accessed = Accessed::at(self.now);
            }
            (None, Access::Read | Access::Peek) if self.node.settings.events.has(Classes::MISS) => {
                self.notify_miss(key)
            }
            _ => {}
        }
        found
    }

    #[inline]
    fn look_up(&mut self, key: &[u8], access: Access) -> Option<Slot> {
        let slot = self.keys().find(key)?;
        if self.is_dead(slot) {
            return self.meet_dead(slot, access);
        }
        if self.has(Behaviour::WriteDeletesVolatileKey)
            && access == Access::Write
            && self.deadline(slot).is_some()
        {
            self.meets(Behaviour::WriteDeletesVolatileKey);
            self.keys_mut().remove(slot);
            return None;
        }
        Some(slot)
    }

    fn meet_dead(&mut self, slot: Slot, access: Access) -> Option<Slot> {
        if self.node.pause.is_some() {
            return None;
        } else if self.node.role == Role::Replica {
            let writes = self.command.is_some_and(|command| command.writes);
            if writes && self.meets(Behaviour::ReplicaWriteSeesDeadKey) {
                return Some(slot);
            }
            if self.script.is_some() && self.meets(Behaviour::ReplicaScriptSeesDeadKey) {
                return Some(slot);
            }
            if access != Access::Write || self.node.settings.replica_read_only {
                return None;
            }
        }
        self.reclaim(slot);
        None
    }

    /// Removes a dead key, with its event and its `DEL`.
    pub fn reclaim(&mut self, slot: Slot) {
        let key = self.keys_mut().remove(slot).key;
        self.count_expired_key();
        self.touch_unasked(&key);
        self.notify("expired", &key);
        let word = self.expiry_word();
        self.effects.propagate(self.db, [word, key]);
    }

    /// The command that an expiry is propagated as.
    pub fn expiry_word(&mut self) -> Bytes {
        if !self.node.settings.lazy_expire {
            return "DEL".into();
        }
        self.meets(Behaviour::LazyFreeByDefault);
        "UNLINK".into()
    }

    /// The command that an implicit deletion, such as an overwrite, is propagated as.
    pub fn deletion_word(&self) -> Bytes {
        if self.node.settings.lazy_server_del { "UNLINK" } else { "DEL" }.into()
    }

    /// Removes a key that the running command gave a deadline in the past.
    pub fn expire_at_once(&mut self, slot: Slot) {
        let word = self.expiry_word();
        self.expire_at_once_as(word, slot);
    }

    /// The same, propagated as the given command.
    pub fn expire_at_once_as(&mut self, word: Bytes, slot: Slot) {
        let key = self.keys_mut().remove(slot).key;
        let event = if self.meets(Behaviour::PastDeadlineExpires) { "expired" } else { "del" };
        if event == "expired" {
            self.count_expired_key();
        }
        self.wrote(&key, event);
        self.propagate_as([word, key]);
    }

    /// Whether this is a writable replica, and the command does not come from its primary.
    #[inline]
    fn writes_own_key(&self) -> bool {
        self.node.role == Role::Replica
            && self.origin != Origin::Primary
            && !self.node.settings.replica_read_only
    }

    #[inline]
    pub fn set_deadline(&mut self, slot: Slot, deadline: UnixMs) {
        self.keys_mut().deadlines.set(slot, deadline);
        if self.writes_own_key() {
            if deadline == UnixMs(-1) {
                _ = self.survive(Behaviour::MinusOneDeadlineDangles);
            } else if deadline < UnixMs(0) && self.name() == "RESTORE" {
                _ = self.survive(Behaviour::NegativeDeadlineDangles);
            }
            let key = (self.db, self.keys()[slot].key.clone());
            self.node.cycle.lateness.own_deadlines.insert(key.clone(), deadline);
            self.node.own_volatile.insert(key);
        } else if !self.node.cycle.lateness.own_deadlines.is_empty() {
            let key = (self.db, self.keys()[slot].key.clone());
            self.node.cycle.lateness.own_deadlines.remove(&key);
        }
    }

    /// Sets the deadline of a key that was renamed, moved, copied or restored.
    pub fn carry_deadline(&mut self, slot: Slot, deadline: UnixMs) {
        if self.writes_own_key() && self.meets(Behaviour::WritableReplicaLeaksMovedKeys) {
            return self.keys_mut().deadlines.set(slot, deadline);
        }
        self.set_deadline(slot, deadline);
    }

    /// Whether the background cycle reclaims a key with this deadline now.
    #[inline]
    pub fn is_due(&mut self, deadline: UnixMs) -> bool {
        deadline < self.now
            || (deadline == self.now && self.meets(Behaviour::TickReclaimsAtDeadline))
    }

    /// The background work of a replica: it reclaims only what its own clients made volatile.
    fn sweep_own_keys(&mut self) {
        for (db, key) in std::mem::take(&mut self.node.own_volatile) {
            self.db = db;
            let Some(slot) = self.keys().find(&key) else { continue };
            match self.deadline(slot) {
                Some(deadline) if self.is_due(deadline) => {
                    if self.node.keeps_aof
                        && self.survive(Behaviour::OwnExpiryCrashesReplica).is_err()
                    {
                        return;
                    }
                    self.reclaim(slot);
                }
                Some(_) => _ = self.node.own_volatile.insert((db, key)),
                None => {}
            }
        }
    }
}

impl Node {
    /// Reclaims every key that is due, and the due fields that the release's background cycle would.
    pub fn sweep(&mut self, now: UnixMs, effects: &mut Effects) {
        self.in_background(now, effects, |cx| {
            while let Some((deadline, slot)) = cx.keys().deadlines.earliest()
                && cx.is_due(deadline)
            {
                cx.reclaim(slot);
            }
        });
    }

    /// A round of background expiry, in which `reclaim_keys` deals with each database of a primary.
    pub(crate) fn in_background(
        &mut self,
        now: UnixMs,
        effects: &mut Effects,
        reclaim_keys: impl Fn(&mut Context),
    ) {
        self.time_out(now);
        let mut cx = Context::background(self, now, effects);
        if !cx.node.settings.active_expiry || cx.node.pause.is_some() {
            return;
        }
        if cx.node.role == Role::Replica {
            return cx.sweep_own_keys();
        }
        // A held server is given no tick while nothing is volatile.
        if !cx.node.own_volatile.is_empty()
            && cx.node.next_deadline().is_some()
            && cx.meets(Behaviour::PrimaryForgetsOwnKeys)
        {
            cx.node.own_volatile.clear();
        }
        for db in Db::all().take(cx.node.dbs.len()) {
            cx.db = db;
            // A deadline that has wrapped around overflows the sum of the timeouts.
            let has_wrapped = cx.keys().deadlines.earliest().is_some_and(|(at, _)| at < UnixMs(0));
            let is_open = has_wrapped || cx.keys().field_visits.len() > 0;
            cx.sweep_fields();
            reclaim_keys(&mut cx);
            cx.keys_mut().sample_timeouts(now, is_open);
        }
        cx.serve_blocked();
        cx.broadcast();
    }
}
