//! What a handler works with: the node, the time, the client, and the ways to leave effects.

use crate::commands::{Command, Peer};
use crate::errors::{self, Fallible};
use crate::notifications::Classes;
use crate::server::Serving;
use crate::store::{Keyspace, Slot, ValueType};
use crate::{
    Behaviour, Bytes, ClientId, Db, Effects, Event, Node, Propagated, Protocol, Reply, UnixMs,
    Value,
};

/// Where a command comes from. Keys count as dead only for commands from clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    Client,
    Primary,
    Aof,
}

/// Why a key is looked up. A write differs from the rest on a writable replica, and before 2.1.3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
    /// A read that leaves the key's idle time alone.
    Peek,
    /// A peek that raises no `keymiss` either.
    Internal,
}

/// What is to be propagated for the running command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Echo {
    Nothing,
    Verbatim,
    /// The handler has propagated something else in its place.
    Replaced,
}

pub(crate) struct Context<'a> {
    pub node: &'a mut Node,
    pub effects: &'a mut Effects,
    /// Present if the node is run by a [`Server`](crate::server::Server).
    pub serving: Option<&'a mut Serving>,
    /// The node that a `MIGRATE` sends to.
    pub peer: Option<Box<Peer<'a>>>,
    pub now: UnixMs,
    pub client: ClientId,
    pub origin: Origin,
    /// The database that keys are looked up in.
    pub db: Db,
    /// The running command, if this is not background work.
    pub command: Option<&'static Command>,
    pub echo: Echo,
    /// Its place in the transaction that `EXEC` is running.
    pub place_in_exec: Option<usize>,
    /// Whether that transaction was opened in an earlier second, and so has older arguments.
    pub has_old_arguments: bool,
    /// Whether a command of this call has read a consumer's history.
    pub has_read_history: bool,
    /// The script that calls the running command.
    pub script: Option<crate::script::Caller>,
    /// How many keys of this call were reclaimed where a witness may have reclaimed them later.
    pub perhaps_early: usize,
    /// How many bytes of values the running command has copied.
    pub copied: usize,
    /// How many events and propagated commands there were before this call.
    first_event: usize,
    first_propagated: usize,
}

impl<'a> Context<'a> {
    #[inline]
    pub fn new(
        node: &'a mut Node,
        now: UnixMs,
        client: ClientId,
        origin: Origin,
        effects: &'a mut Effects,
    ) -> Self {
        node.check_pause(now);
        let (db, first_event) = (node.clients[client].db, effects.events.len());
        let first_propagated = effects.propagated.len();
        Self {
            node,
            effects,
            serving: None,
            peer: None,
            now,
            client,
            origin,
            db,
            command: None,
            echo: Echo::Nothing,
            place_in_exec: None,
            has_old_arguments: false,
            has_read_history: false,
            script: None,
            perhaps_early: 0,
            copied: 0,
            first_event,
            first_propagated,
        }
    }

    /// For work that no client asked for.
    pub fn background(node: &'a mut Node, now: UnixMs, effects: &'a mut Effects) -> Self {
        Self::new(node, now, ClientId::STREAM, Origin::Client, effects)
    }

    #[inline]
    pub fn has(&self, behaviour: Behaviour) -> bool {
        self.node.profile.has(behaviour)
    }

    /// Like [`has`](Self::has), and also records in [`Effects::met`] that the behaviour mattered.
    #[inline]
    pub fn meets(&mut self, behaviour: Behaviour) -> bool {
        let has = self.has(behaviour);
        if has && !self.effects.met.contains(&behaviour) {
            self.effects.met.push(behaviour);
        }
        has
    }

    /// Records that a real feature is not modelled, and returns the error that says so.
    pub fn unmodelled(&mut self, what: impl ToString) -> Reply {
        let what = what.to_string();
        let reply = errors::err(&format!("the engine does not model {what}"));
        self.effects.unmodelled.get_or_insert(what);
        reply
    }

    /// Call this where a fatal defect would strike. It fails as unmodelled if the release has it.
    pub fn survive(&mut self, defect: Behaviour) -> Fallible<()> {
        if self.meets(defect) {
            return Err(
                self.unmodelled(format!("the fatal defect {defect} of {}", self.node.profile))
            );
        }
        Ok(())
    }

    /// The running command's name in upper case.
    pub fn name(&self) -> &'static str {
        self.command.map_or("", |command| command.name)
    }

    #[inline]
    pub fn keys(&self) -> &Keyspace {
        &self.node.dbs[self.db.index()]
    }

    #[inline]
    pub fn keys_mut(&mut self) -> &mut Keyspace {
        &mut self.node.dbs[self.db.index()]
    }

    /// Does some work in another database.
    pub fn in_db<T>(&mut self, db: Db, work: impl FnOnce(&mut Self) -> T) -> T {
        self.node.open(db);
        let home = std::mem::replace(&mut self.db, db);
        let result = work(self);
        self.db = home;
        result
    }

    #[inline]
    pub fn at<T: ValueType>(&mut self, slot: Slot) -> Fallible<&mut T> {
        T::within(&mut self.keys_mut()[slot].value).ok_or_else(errors::wrong_type)
    }

    /// The slot of a live key, which must hold a `T`.
    #[inline]
    pub fn find_as<T: ValueType>(&mut self, key: &Bytes, access: Access) -> Fallible<Option<Slot>> {
        self.find(key, access).map(|slot| self.at::<T>(slot).map(|_| slot)).transpose()
    }

    #[inline]
    pub fn read<T: ValueType>(&mut self, key: &Bytes) -> Fallible<Option<&T>> {
        self.find(key, Access::Read).map(|slot| self.at(slot).map(|found| &*found)).transpose()
    }

    #[inline]
    pub fn write<T: ValueType>(&mut self, key: &Bytes) -> Fallible<Option<&mut T>> {
        self.find(key, Access::Write).map(|slot| self.at(slot)).transpose()
    }

    /// The slot of a key that holds a `T`, which is made empty if it is missing.
    pub fn find_or_create<T: ValueType>(&mut self, key: &Bytes) -> Fallible<Slot> {
        let found = self.find_as::<T>(key, Access::Write)?;
        Ok(found.unwrap_or_else(|| self.insert(key, T::default().into_value())))
    }

    pub fn write_or_create<T: ValueType>(&mut self, key: &Bytes) -> Fallible<&mut T> {
        let slot = self.find_or_create::<T>(key)?;
        self.at(slot)
    }

    /// Adds a key that is not there.
    #[inline]
    pub fn insert(&mut self, key: &Bytes, value: Value) -> Slot {
        let slot = self.keys_mut().insert(key, value);
        self.date_new_value(slot);
        self.signal(key);
        if self.node.settings.events.has(Classes::NEW) {
            self.notify("new", key);
        }
        slot
    }

    /// Stores a value where [`find`](Self::find) found one or none. A deadline there stays.
    #[inline]
    pub fn put(&mut self, key: &Bytes, found: Option<Slot>, value: Value) -> Slot {
        let Some(slot) = found else { return self.insert(key, value) };
        let keys = self.keys_mut();
        keys[slot].value = value;
        keys.field_visits.remove(slot);
        if self.may_store_old_objects() {
            self.date_new_value(slot);
        }
        slot
    }

    /// Stores a value in place of whatever the key held, and clears its timeout.
    pub fn overwrite(&mut self, key: &Bytes, value: Value) -> Slot {
        let found = self.find(key, Access::Write);
        let slot = self.put(key, found, value);
        self.keys_mut().deadlines.remove(slot);
        slot
    }

    /// Finishes a `*STORE` command whose result has `len` items. An empty one deletes the key.
    pub fn store_result(
        &mut self,
        key: &Bytes,
        result: Value,
        len: usize,
        event: &'static str,
    ) -> Fallible {
        if len > 0 {
            self.reserve(result.size())?;
            self.overwrite(key, result);
            self.signal_overwrite(key);
            self.wrote(key, event);
        } else if let Some(slot) = self.keys().find(key) {
            // The server does not check whether the key is dead, so the event is always `del`.
            self.delete(slot);
        }
        Ok(len.into())
    }

    /// Deletes a key as `DEL` does.
    pub fn delete(&mut self, slot: Slot) {
        let entry = self.keys_mut().remove(slot);
        self.wrote(&entry.key, "del");
    }

    /// Records that the running command changed a key.
    #[inline]
    pub fn wrote(&mut self, key: &Bytes, event: &'static str) {
        self.touch(key);
        self.notify(event, key);
        self.changed();
    }

    /// Like [`wrote`](Self::wrote), and also deletes the collection if it is now empty.
    pub fn took_from(&mut self, key: &Bytes, event: &'static str) {
        self.notify(event, key);
        match self.keys().find(key).filter(|&slot| self.keys()[slot].value.is_emptied()) {
            Some(slot) => self.delete(slot),
            None => self.touch(key),
        }
        self.changed();
    }

    /// Finishes a command that removed `count` elements from a collection, and answers the count.
    pub fn removed(&mut self, key: &Bytes, count: usize, event: &'static str) -> Fallible {
        if count > 0 {
            self.took_from(key, event);
        }
        Ok(count.into())
    }

    /// Marks the running command to be propagated verbatim, unless its handler replaces it.
    #[inline]
    pub fn changed(&mut self) {
        if self.echo == Echo::Nothing {
            self.echo = Echo::Verbatim;
        }
    }

    /// Propagates this in place of the running command.
    #[inline]
    pub fn propagate_as(&mut self, words: impl IntoIterator<Item = Bytes>) {
        self.effects.propagate(self.db, words);
        self.echo = Echo::Replaced;
    }

    /// Tells the clients that watch or track a key which the running command has changed.
    #[inline]
    pub fn touch(&mut self, key: &Bytes) {
        // A script runs its commands as a client of its own.
        self.touch_as(key, self.script.is_none().then_some(self.client));
    }

    /// The same for an expiry or an eviction, which is no client's doing.
    #[inline]
    pub fn touch_unasked(&mut self, key: &Bytes) {
        self.touch_as(key, None);
    }

    #[inline]
    fn touch_as(&mut self, key: &Bytes, author: Option<ClientId>) {
        if self.node.blocking.is_used() {
            self.signal_if_lost(key);
        }
        if self.node.tracking.is_used() {
            self.invalidate(key, author);
        }
        if self.node.clients.any_watch() {
            let removed = self.keys().find(key).is_none();
            let forgiving = !self.has(Behaviour::WatchedDeadKeyAborts);
            if self.node.clients.touch(self.db, key, removed, forgiving) {
                self.meets(Behaviour::WatchedDeadKeyAborts);
            }
        }
    }

    /// What a real server answered to the running command.
    pub fn witnessed_reply(&self) -> Option<&Reply> {
        if let Some(script) = &self.script {
            return script.witnessed.as_ref();
        }
        match (self.node.witness.as_ref()?.reply.as_ref()?, self.place_in_exec) {
            (Reply::Array(replies), Some(place)) => replies.get(place),
            (reply, None) => Some(reply),
            _ => None,
        }
    }

    /// The events that a real server raised in this call, and how many this node has raised so far.
    pub fn witnessed_events(&self) -> (&[Event], usize) {
        let events = self.node.witness.as_ref().map_or(&[][..], |witness| &witness.events);
        (events, events.len().min(self.effects.events.len() - self.first_event))
    }

    /// The same for what it propagated, without `MULTI` and `EXEC`.
    pub fn witnessed_stream(&self) -> (Vec<&Propagated>, usize) {
        let is_own = |it: &&Propagated| !it.args[0].is("MULTI") && !it.args[0].is("EXEC");
        let all = self.node.witness.iter().flat_map(|witness| &witness.propagated);
        let stream = Vec::from_iter(all.filter(is_own));
        let sent = self.effects.propagated[self.first_propagated..].iter().filter(is_own).count();
        let sent = sent.min(stream.len());
        (stream, sent)
    }

    #[inline]
    pub fn protocol(&self) -> Protocol {
        self.script.as_ref().map_or(self.node.clients[self.client].protocol, |it| it.protocol)
    }

    pub fn speaks_resp3(&self) -> bool {
        self.protocol() == Protocol::Resp3
    }

    pub fn nil_array(&self) -> Reply {
        if self.speaks_resp3() { Reply::Nil } else { Reply::NilArray }
    }

    pub fn set_reply(&self, members: Vec<Reply>) -> Reply {
        if self.speaks_resp3() { Reply::Set(members) } else { Reply::Array(members) }
    }

    pub fn map_reply(&self, pairs: Vec<(Reply, Reply)>) -> Reply {
        if self.speaks_resp3() {
            return Reply::Map(pairs);
        }
        Reply::Array(pairs.into_iter().flat_map(<[Reply; 2]>::from).collect())
    }
}
