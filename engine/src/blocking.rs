//! Clients that wait for a key, and what ends their wait.
//!
//! A command that finds nothing puts its client in a queue for each of its keys. Adding such a key
//! makes it *ready*, and so does an entry for a stream, or the loss of a stream that a group's consumer
//! waits for. Once the command, transaction, script or sweep that did so has ended, each ready key
//! is offered to its queue in order, and the waiting commands run again. Their replies, like those of
//! clients whose time is up, wait for [`Node::take_woken`].

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::clients::Presence;
use crate::commands::Command;
use crate::context::{Access, Context};
use crate::errors::Fallible;
use crate::{Behaviour, Bytes, ClientId, Db, Node, Protocol, Reply, Role, UnixMs, Value};

const DEMOTED: &str =
    "UNBLOCKED force unblock from blocking operation, instance state changed (master -> replica?)";

/// The type of value that a client waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Awaited {
    List,
    SortedSet,
    Stream,
}

impl Awaited {
    fn of(value: &Value) -> Option<Self> {
        match value {
            Value::List(_) => Some(Self::List),
            Value::SortedSet(_) => Some(Self::SortedSet),
            Value::Stream(_) => Some(Self::Stream),
            _ => None,
        }
    }
}

/// What a command that has found nothing waits for.
#[derive(Clone, Debug)]
pub(crate) struct Wait {
    /// The command to run when a key is ready.
    pub args: Vec<Bytes>,
    pub keys: Vec<Bytes>,
    pub awaited: Awaited,
    /// Whether the client reads as a group's consumer, whose wait also ends if the stream goes.
    pub in_group: bool,
    /// The last millisecond of the wait.
    pub deadline: Option<UnixMs>,
}

/// A place in a queue. A client that joins later has a higher one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Ticket(u64);

#[derive(Clone, Debug)]
struct Waiter {
    wait: Wait,
    command: &'static Command,
    db: Db,
}

type Place = (Db, Bytes);

#[derive(Clone, Debug, Default)]
struct Queue {
    clients: BTreeMap<Ticket, ClientId>,
    tickets: BTreeMap<ClientId, Ticket>,
    /// Whether the key held a stream after its last change.
    had_stream: bool,
}

impl Queue {
    fn leave(&mut self, client: ClientId) {
        self.tickets.remove(&client).map(|ticket| self.clients.remove(&ticket));
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Blocking {
    waiters: BTreeMap<ClientId, Waiter>,
    queues: BTreeMap<Place, Queue>,
    deadlines: BTreeSet<(UnixMs, ClientId)>,
    /// How many clients wait for each type.
    counts: [usize; 3],
    /// How many of them are consumers of a group.
    consumers: usize,
    next_ticket: Ticket,
    /// The ready keys in the order that they became so, and the same keys as a set.
    ready: VecDeque<Place>,
    ready_set: BTreeSet<Place>,
    /// While a woken command runs in a release that serves it from the ready key alone, that key.
    offered: Option<Bytes>,
    woken: VecDeque<(ClientId, Reply)>,
}

impl Blocking {
    #[inline]
    pub fn is_used(&self) -> bool {
        !self.waiters.is_empty()
    }

    pub fn len(&self) -> usize {
        self.waiters.len()
    }

    /// Puts the client at the back of a key's queue, whether or not it was in it.
    fn join(&mut self, place: Place, client: ClientId) {
        let queue = self.queues.entry(place).or_default();
        queue.leave(client);
        queue.clients.insert(self.next_ticket, client);
        queue.tickets.insert(client, self.next_ticket);
        self.next_ticket.0 += 1;
    }

    fn add(&mut self, client: ClientId, waiter: Waiter) {
        waiter.wait.keys.iter().for_each(|key| self.join((waiter.db, key.clone()), client));
        self.deadlines.extend(waiter.wait.deadline.map(|deadline| (deadline, client)));
        self.counts[waiter.wait.awaited as usize] += 1;
        self.consumers += usize::from(waiter.wait.in_group);
        self.waiters.insert(client, waiter);
    }

    fn remove(&mut self, client: ClientId) -> Option<Waiter> {
        let waiter = self.waiters.remove(&client)?;
        for key in &waiter.wait.keys {
            if let Entry::Occupied(mut queue) = self.queues.entry((waiter.db, key.clone())) {
                queue.get_mut().leave(client);
                if queue.get().clients.is_empty() {
                    queue.remove();
                }
            }
        }
        waiter.wait.deadline.map(|deadline| self.deadlines.remove(&(deadline, client)));
        self.counts[waiter.wait.awaited as usize] -= 1;
        self.consumers -= usize::from(waiter.wait.in_group);
        Some(waiter)
    }

    fn make_ready(&mut self, place: Place) {
        if self.ready_set.insert(place.clone()) {
            self.ready.push_back(place);
        }
    }

    /// The keys of a database that clients wait for.
    fn keys_in(&self, db: Db) -> Vec<Bytes> {
        let places = self.queues.range((db, Bytes::default())..).map(|(place, _)| place);
        places.take_while(|place| place.0 == db).map(|place| place.1.clone()).collect()
    }
}

impl Node {
    /// Whether the client's last command has yet to be answered.
    #[inline]
    pub fn is_blocked(&self, client: ClientId) -> bool {
        self.blocking.waiters.contains_key(&client)
    }

    /// Takes the next reply to a command that had blocked, in the order that the waits ended.
    #[inline]
    pub fn take_woken(&mut self) -> Option<(ClientId, Reply)> {
        self.blocking.woken.pop_front()
    }

    /// The earliest deadline of a blocked client. The client times out a millisecond later.
    pub fn next_timeout(&self) -> Option<UnixMs> {
        self.blocking.deadlines.first().map(|&(deadline, _)| deadline)
    }

    /// Whether the expiry of a key could end some client's wait.
    pub fn has_blocked_consumer(&self) -> bool {
        self.blocking.consumers > 0
    }

    /// Answers the blocked clients whose time is up. Commands and sweeps do this first themselves.
    pub fn time_out(&mut self, now: UnixMs) {
        while let Some(&(deadline, client)) = self.blocking.deadlines.first()
            && deadline < now
        {
            self.unblock(client, None);
        }
    }

    /// Ends a client's wait without a reply, as its disconnection does. Returns whether it waited.
    pub fn stop_waiting(&mut self, client: ClientId) -> bool {
        self.blocking.remove(client).is_some()
    }

    /// Ends a client's wait with an error, or else as a timeout does. Returns whether it waited.
    pub(crate) fn unblock(&mut self, client: ClientId, error: Option<&'static str>) -> bool {
        let is_resp3 = self.clients[client].protocol == Protocol::Resp3;
        let reply = error.map_or(if is_resp3 { Reply::Nil } else { Reply::NilArray }, Reply::error);
        let waited = self.stop_waiting(client);
        self.blocking.woken.extend(waited.then_some((client, reply)));
        waited
    }

    /// A primary that becomes a replica answers every blocked client with an error.
    pub(crate) fn dismiss_blocked(&mut self) {
        while let Some((&client, _)) = self.blocking.waiters.first_key_value() {
            self.unblock(client, Some(DEMOTED));
        }
    }
}

impl Context<'_> {
    /// A transaction or a script never waits.
    pub fn may_wait(&self) -> bool {
        self.place_in_exec.is_none() && self.script.is_none()
    }

    /// Leaves the client waiting, if it may wait. Answers as a timeout does.
    pub fn block(&mut self, wait: Wait) -> Fallible {
        // A client that declines the one key that it is offered has not left its queues.
        if self.may_wait() && self.node.blocking.offered.take().is_none() {
            if self.node.role == Role::Replica {
                return Err(self.unmodelled("waiting on a replica"));
            }
            let (command, keys) = (self.command.expect("a command is running"), wait.keys.clone());
            self.node.blocking.add(self.client, Waiter { wait, command, db: self.db });
            keys.iter().for_each(|key| self.signal_if_lost(key));
        }
        Ok(self.nil_array())
    }

    /// The one key that the running command may take from, if it is limited to one.
    pub fn offered_key(&self) -> Option<Bytes> {
        self.node.blocking.offered.clone()
    }

    /// Call this when a key has been added, or a stream has got an entry or lost a group.
    #[inline]
    pub fn signal(&mut self, key: &Bytes) {
        if self.node.blocking.is_used() {
            self.signal_if_lost(key);
            if self.is_awaited(key) {
                self.node.blocking.make_ready((self.db, key.clone()));
            }
        }
    }

    /// Call this after any change to a key. It makes the key ready if it has stopped being a stream.
    pub fn signal_if_lost(&mut self, key: &Bytes) {
        let (place, is_stream) =
            ((self.db, key.clone()), self.stored(key) == Some(Awaited::Stream));
        let Blocking { queues, waiters, counts, .. } = &mut self.node.blocking;
        let Some(queue) = queues.get_mut(&place) else { return };
        if !std::mem::replace(&mut queue.had_stream, is_stream) || is_stream {
            return;
        }
        let has_consumer = queue.clients.values().any(|client| waiters[client].wait.in_group);
        let has_reader = counts[Awaited::Stream as usize] > 0;
        if (has_consumer || (has_reader && self.has(Behaviour::WakingServesOneKey)))
            && !self.meets(Behaviour::ConsumerOutwaitsItsStream)
        {
            self.node.blocking.make_ready(place);
        }
    }

    /// Call this when a `*STORE` command has replaced a live key's value.
    pub fn signal_overwrite(&mut self, key: &Bytes) {
        if self.node.blocking.is_used()
            && self.is_awaited(key)
            && !self.node.blocking.ready_set.contains(&(self.db, key.clone()))
            && !self.meets(Behaviour::OverwriteWakesNobody)
        {
            self.signal(key);
        }
    }

    /// Call this when a database has been emptied, or given another's keys.
    pub fn signal_all(&mut self, db: Db) {
        let before = self.node.blocking.ready.len();
        for key in self.node.blocking.keys_in(db) {
            self.in_db(db, |cx| cx.signal(&key));
        }
        if self.node.blocking.ready.len() > before + 1 {
            self.doubt("the order in which a flush or a swap wakes the clients of several keys");
        }
    }

    /// The type of a key, alive or dead, if it is one that a client can wait for.
    fn stored(&self, key: &Bytes) -> Option<Awaited> {
        Awaited::of(&self.keys()[self.keys().find(key)?].value)
    }

    /// Whether the key could serve anyone, as far as a server checks that.
    fn is_awaited(&self, key: &Bytes) -> bool {
        let Blocking { counts, queues, .. } = &self.node.blocking;
        self.stored(key).is_some_and(|awaited| counts[awaited as usize] > 0)
            && queues.contains_key(&(self.db, key.clone()))
    }

    /// Before a request: a client that sends another command has given up its wait.
    #[cold]
    pub fn end_stale_waits(&mut self) {
        self.node.time_out(self.now);
        self.node.stop_waiting(self.client);
    }

    /// After a request or a round of background work: offers each ready key to its queue.
    #[inline]
    pub fn serve_blocked(&mut self) {
        if self.node.blocking.is_used() {
            self.offer_ready_keys();
        }
    }

    fn offer_ready_keys(&mut self) {
        if self.node.tracking.is_used() || self.node.has_memory_limit() || self.node.pause.is_some()
        {
            self.doubt("a blocked client together with tracking, a memory limit or a pause");
        }
        let outer = (self.client, self.db, self.command, self.place_in_exec.take());
        while let Some(place) = self.node.blocking.ready.pop_front() {
            self.node.blocking.ready_set.remove(&place);
            (self.client, self.db) = (outer.0, place.0);
            self.offer(&place);
        }
        (self.client, self.db, self.command, self.place_in_exec) = outer;
    }

    fn offer(&mut self, place: &Place) {
        let is_direct = self.meets(Behaviour::WakingServesOneKey);
        if is_direct {
            self.find(&place.1, Access::Write);
        }
        let (mut first, end) = (Ticket(0), self.node.blocking.next_ticket);
        let at_first = self.stored(&place.1);
        while let Some(queue) = self.node.blocking.queues.get(place)
            && let Some((&ticket, &client)) = queue.clients.range(first..end).next()
        {
            first = Ticket(ticket.0 + 1);
            let is_alive = self.presence(place.0, &place.1) == Presence::Alive;
            let found = self.stored(&place.1).filter(|_| is_alive);
            let Wait { awaited, in_group, .. } = self.node.blocking.waiters[&client].wait;
            let is_passed_over = match at_first {
                Some(Awaited::List) => awaited != Awaited::List,
                _ => found == Some(Awaited::SortedSet),
            };
            if found == Some(awaited) && is_direct {
                self.serve_from(&place.1, client);
            } else if found == Some(awaited) || (in_group && !is_direct) {
                self.retry(client);
            } else if in_group && !self.meets(Behaviour::ConsumerOutwaitsItsStream) {
                self.node.unblock(client, Some("UNBLOCKED the stream key no longer exists"));
            } else if is_passed_over && self.meets(Behaviour::OtherTypeReordersQueue) {
                self.node.blocking.join(place.clone(), client);
            } else if found.is_none()
                && (!self.node.has_blocked_consumer()
                    || self.has(Behaviour::ConsumerOutwaitsItsStream))
            {
                break;
            }
        }
    }

    /// Runs a blocked client's command on one key. If that has nothing for it, it keeps its place.
    fn serve_from(&mut self, key: &Bytes, client: ClientId) {
        self.node.blocking.offered = Some(key.clone());
        let reply = self.run_for(client, &self.node.blocking.waiters[&client].clone());
        if self.node.blocking.offered.take().is_some() {
            self.node.blocking.remove(client);
            self.node.blocking.woken.push_back((client, reply));
        }
    }

    /// Runs a blocked client's whole command again. If that blocks, it goes to the back of its queues.
    fn retry(&mut self, client: ClientId) {
        let waiter = self.node.blocking.remove(client).expect("a queue holds blocked clients");
        let reply = self.run_for(client, &waiter);
        let Some(again) = self.node.blocking.waiters.get(&client) else {
            return self.node.blocking.woken.push_back((client, reply));
        };
        let (old, new) = (waiter.wait.deadline, again.wait.deadline);
        if old != new && !self.meets(Behaviour::RetryRestartsTimeout) {
            let Blocking { waiters, deadlines, .. } = &mut self.node.blocking;
            new.map(|deadline| deadlines.remove(&(deadline, client)));
            deadlines.extend(old.map(|deadline| (deadline, client)));
            waiters.entry(client).and_modify(|again| again.wait.deadline = old);
        }
    }

    fn run_for(&mut self, client: ClientId, waiter: &Waiter) -> Reply {
        self.client = client;
        let first = self.effects.propagated.len();
        let reply = self.run(waiter.command, &waiter.wait.args);
        self.close_unit(first);
        reply
    }
}
