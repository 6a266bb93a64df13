//! When a hash's field is dead, and how it is reclaimed.
//!
//! Like a key, a field is alive at exactly its deadline. Redis reclaims a dead field when it is read
//! by name; Valkey only hides it. In the background both visit a hash at a scheduled
//! time, and take every field that is due then, in [batches](batches).

mod batches;
mod crowded;
mod witnessed;

use std::collections::BTreeMap;

use self::batches::Batches;
use self::witnessed::Hashes;
use crate::context::{Context, Origin};
use crate::store::{Field, Hash, Slot};
use crate::{Behaviour, Bytes, Role, Span, UnixMs, Value};

/// Redis does not move a hash's visit by less than this.
pub(crate) const LEAST_REBOOKING: Span = Span::secs(4);

impl Context<'_> {
    pub fn hash(&self, slot: Slot) -> &Hash {
        let Value::Hash(hash) = &self.keys()[slot].value else {
            unreachable!("its type is checked")
        };
        hash
    }

    pub fn hash_mut(&mut self, slot: Slot) -> &mut Hash {
        self.at(slot).expect("its type is checked")
    }

    /// Whether a field is past its deadline by this node's clock, whatever the command's origin.
    pub fn has_lapsed(&self, field: &Field) -> bool {
        field.deadline.is_some_and(|deadline| deadline < self.now)
    }

    /// The field, unless it is missing or dead. Reclaims nothing.
    pub fn live_field(&mut self, slot: Slot, name: &Bytes) -> Option<Field> {
        let field = self.hash(slot).get(name)?.clone();
        let dead = self.has_lapsed(&field)
            && match self.origin {
                Origin::Client => true,
                Origin::Primary => false,
                Origin::Aof => self.meets(Behaviour::FieldsDieDuringReplay),
            };
        (!dead).then_some(field)
    }

    /// Reads a field by name, and adds to `expired` if the release then takes it for expired. A
    /// primary reclaims it. The events, and the removal of an emptied hash, are the caller's.
    pub fn fetch_field(&mut self, slot: Slot, name: &Bytes, expired: &mut usize) -> Option<Field> {
        self.copy_out(self.hash(slot).get(name).map_or(0, |field| field.value.len())).ok()?;
        let field = self.live_field(slot, name);
        let is_dead = field.is_none() && self.hash(slot).get(name).is_some();
        if is_dead && self.meets(Behaviour::ReadsReclaimFields) {
            *expired += 1;
            if self.decides_expiry() {
                self.hash_mut(slot).remove(name);
                self.count_expired_fields(1);
                self.propagate_hdel(slot, std::slice::from_ref(name));
            }
        }
        field
    }

    /// Reads one field, and reclaims and reports it if it is dead. The hash may be gone afterwards.
    pub fn fetch_one_field(&mut self, slot: Slot, name: &Bytes) -> Option<Field> {
        let mut reclaimed = 0;
        let field = self.fetch_field(slot, name, &mut reclaimed);
        if reclaimed > 0 && self.decides_expiry() {
            let silent =
                self.hash(slot).is_empty() && self.meets(Behaviour::LastFieldExpiresSilently);
            self.report_reclaimed(slot, !silent, true);
        }
        field
    }

    /// Raises the events for reclaimed fields, as far as asked, and removes the hash if it is empty.
    pub fn report_reclaimed(&mut self, slot: Slot, tell_hexpired: bool, tell_del: bool) {
        let key = self.keys()[slot].key.clone();
        if tell_hexpired {
            self.notify("hexpired", &key);
        }
        if self.hash(slot).is_empty() {
            self.keys_mut().remove(slot);
            if tell_del {
                self.notify("del", &key);
            }
        }
        self.touch_unasked(&key);
    }

    /// Tells replicas of fields that expired.
    pub fn propagate_hdel(&mut self, slot: Slot, names: &[Bytes]) {
        let together = names.len() > 1 && self.meets(Behaviour::ExpiredFieldsPropagateTogether);
        for names in names.chunks(if together { names.len() } else { 1 }) {
            let head = ["HDEL".into(), self.keys()[slot].key.clone()];
            self.effects.propagate(self.db, head.into_iter().chain(names.iter().cloned()));
        }
    }

    /// Schedules the hash's background visit after deadlines changed. `earliest_touched` is the
    /// least of those that were set or replaced.
    pub fn rebook(&mut self, slot: Slot, earliest_touched: Option<UnixMs>) {
        let (booked, needed) = (self.keys().field_visits.get(slot), self.hash(slot).earliest());
        if let Some(booked) = booked
            && self.has(Behaviour::FieldSweepIsLate)
        {
            let is_near = |needed: UnixMs| (needed - booked).max(booked - needed) < LEAST_REBOOKING;
            if earliest_touched.is_none_or(|touched| booked < touched)
                || needed.is_some_and(is_near)
            {
                if needed.is_some_and(|needed| needed < booked) {
                    self.meets(Behaviour::FieldSweepIsLate);
                }
                return;
            }
        }
        self.keys_mut().field_visits.assign(slot, needed);
    }

    /// Reclaims the due fields of the current database, as far as the release's cycle does.
    pub fn sweep_fields(&mut self) {
        let mut booked = Vec::new();
        while let Some((visit, slot)) = self.keys().field_visits.earliest()
            && visit <= self.now
        {
            self.keys_mut().field_visits.remove(slot);
            booked.push((visit, slot));
        }
        let real = if booked.is_empty() { None } else { witnessed::hashes(self) };
        let visits =
            booked.into_iter().map(|(at, slot)| (slot, self.visit(slot, Some(at), real.as_ref())));
        let visits = Vec::from_iter(visits.filter(|(_, due)| !due.is_empty()));
        if visits.is_empty() {
            return;
        }
        let mut batches = Batches::new(self, visits.iter().map(|(_, due)| due.len()).sum(), real);
        for (slot, mut due) in visits {
            let is_racing = self.key_races_fields(slot);
            if is_racing {
                batches.keep_witnessed(&self.keys()[slot].key, &mut due);
            }
            for batch in batches.split(self, slot, &due) {
                self.reclaim_fields(slot, &batch);
            }
            if is_racing && due.is_empty() {
                self.reclaim(slot);
            }
        }
    }

    /// Gives the due fields of a hash that are to be reclaimed, and books its next visit. `booked` is
    /// the time of this one, unless a command makes it.
    fn visit(&mut self, slot: Slot, booked: Option<UnixMs>, real: Option<&Hashes>) -> Vec<Bytes> {
        let due = self.hash(slot).deadlines().take_while(|&(deadline, _)| deadline <= self.now);
        let mut due: Vec<Bytes> = due.map(|(_, name)| name.clone()).collect();
        self.spare_as_witnessed(slot, booked, &mut due, real);
        // The fields to be reclaimed are in the order of their deadlines.
        let mut doomed = due.iter().peekable();
        let left = self.hash(slot).deadlines().find(|(_, name)| doomed.next_if_eq(name).is_none());
        let next = left.map(|(deadline, _)| deadline.max(self.now));
        self.keys_mut().field_visits.assign(slot, next);
        due
    }

    /// Reclaims the due fields of one key, if it is a hash and has any.
    pub fn sweep_hash(&mut self, slot: Slot) {
        let is_hash = matches!(self.keys()[slot].value, Value::Hash(_));
        let real = witnessed::hashes(self);
        let due = if is_hash { self.visit(slot, None, real.as_ref()) } else { Vec::new() };
        if !due.is_empty() {
            for batch in Batches::new(self, due.len(), real).split(self, slot, &due) {
                self.reclaim_fields(slot, &batch);
            }
        }
    }

    /// Reclaims all the due fields of a hash for a command. Those with equal deadlines go in the order
    /// of a server's own list, so a witness is followed.
    pub fn reclaim_due_fields(&mut self, slot: Slot) {
        let real = witnessed::hashes(self);
        let mut due = self.visit(slot, None, real.as_ref());
        self.effects.nondeterministic |= due.len() > 1;
        if let Some(real) = real.as_ref().and_then(|hashes| hashes.get(&self.keys()[slot].key)) {
            // In a transaction an earlier command may have deleted a field of the same name.
            let places = BTreeMap::from_iter(real.lists.iter().flatten().zip(0..));
            let hash = self.hash(slot);
            due.sort_by_key(|name| {
                (hash.get(name).map(|it| it.deadline), places.get(name).copied())
            });
        }
        self.reclaim_fields(slot, &due);
    }

    /// Reclaims one batch of due fields.
    fn reclaim_fields(&mut self, slot: Slot, names: &[Bytes]) {
        let hash = self.hash_mut(slot);
        names.iter().for_each(|name| _ = hash.remove(name));
        let (emptied, first) = (hash.is_empty(), self.effects.propagated.len());
        self.count_expired_fields(names.len());
        self.propagate_hdel(slot, names);
        if emptied && self.meets(Behaviour::ExpiredFieldsPropagateTogether) {
            let words = [self.expiry_word(), self.keys()[slot].key.clone()];
            self.effects.propagate(self.db, words);
            self.effects.wrap_from(first);
        }
        self.report_reclaimed(slot, true, true);
    }

    /// Whether a hash with due fields is itself due, and may go as a key before its fields do.
    fn key_races_fields(&mut self, slot: Slot) -> bool {
        let key_is_due = self.deadline(slot).is_some_and(|deadline| self.is_due(deadline));
        let races = key_is_due
            && (self.meets(Behaviour::KeyAndFieldSweepsRace)
                || self.node.cycle.has_met_field_quota);
        self.effects.nondeterministic |= races;
        races
    }

    /// Whether this node may decide, for the running command, that something has expired.
    #[inline]
    pub fn decides_expiry(&self) -> bool {
        self.node.role == Role::Primary
            && self.origin == Origin::Client
            && self.node.pause.is_none()
    }
}
