//! What a node remembers of each connection: its database, its transaction and what it watches.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use crate::commands::Command;
use crate::server::ConnectionId;
use crate::{Bytes, Db, Protocol};

/// A connection to one [`Node`](crate::Node).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(usize);

impl ClientId {
    /// Runs what comes from the primary or from the AOF.
    pub(crate) const STREAM: Self = Self(0);

    /// The client of a served connection.
    pub(crate) fn of(connection: ConnectionId) -> Self {
        Self(connection + 1)
    }

    pub(crate) fn connection(self) -> ConnectionId {
        self.0 - 1
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Client {
    pub protocol: Protocol,
    pub db: Db,
    pub transaction: Option<Transaction>,
    watching: Vec<(Db, Bytes)>,
    /// Whether a watched key has changed.
    pub disturbed: bool,
    /// Set by `CLIENT NO-TOUCH`, after which only `TOUCH` counts as an access.
    pub keeps_idle_times: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Transaction {
    pub queued: Vec<(&'static Command, Vec<Bytes>)>,
    /// Whether a command was refused instead of queued.
    pub spoiled: bool,
    /// The reading of the LRU clock at `MULTI`.
    pub opened: crate::idle::Accessed,
}

#[derive(Clone, Copy, Debug)]
struct Watch {
    client: ClientId,
    /// The key was already dead when it was watched, so reclaiming it changes nothing.
    dead: bool,
}

/// The state of a key in a database.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Missing,
    Dead,
    Alive,
}

#[derive(Clone, Debug)]
pub(crate) struct Clients {
    clients: Vec<Client>,
    watches: BTreeMap<(Db, Bytes), Vec<Watch>>,
}

impl Clients {
    pub fn new() -> Self {
        Self { clients: vec![Client::default()], watches: BTreeMap::new() }
    }

    pub fn connect(&mut self, protocol: Protocol) -> ClientId {
        self.clients.push(Client { protocol, ..Client::default() });
        ClientId(self.clients.len() - 1)
    }

    /// Makes room for a client whose number the host chose.
    pub fn open(&mut self, id: ClientId) {
        self.clients.resize_with(self.clients.len().max(id.0 + 1), Client::default);
    }

    pub fn reset(&mut self, id: ClientId) {
        self.unwatch(id);
        self[id] = Client::default();
    }

    pub fn watch(&mut self, client: ClientId, db: Db, key: &Bytes, dead: bool) {
        let watches = self.watches.entry((db, key.clone())).or_default();
        if watches.iter().all(|watch| watch.client != client) {
            watches.push(Watch { client, dead });
            self[client].watching.push((db, key.clone()));
        }
    }

    pub fn unwatch(&mut self, client: ClientId) {
        self[client].disturbed = false;
        for place in std::mem::take(&mut self[client].watching) {
            let watches = self.watches.get_mut(&place).expect("both sides record a watch");
            watches.retain(|watch| watch.client != client);
            if watches.is_empty() {
                self.watches.remove(&place);
            }
        }
    }

    /// The keys that the client watches, each with whether it was dead when watched and is still stored.
    pub fn watched_by(&self, client: ClientId) -> impl Iterator<Item = (Db, &Bytes, bool)> {
        self[client].watching.iter().map(move |place| {
            let dead = self.watches[place].iter().any(|watch| watch.client == client && watch.dead);
            (place.0, &place.1, dead)
        })
    }

    pub fn any_transaction(&self) -> bool {
        self.clients.iter().any(|client| client.transaction.is_some())
    }

    #[inline]
    pub fn any_watch(&self) -> bool {
        !self.watches.is_empty()
    }

    /// Tells a key's watchers that it changed or was removed. With `forgiving`, removal does not
    /// abort clients that watched the key when dead. Returns whether such a client was aborted.
    pub fn touch(&mut self, db: Db, key: &Bytes, removed: bool, forgiving: bool) -> bool {
        let mut unfair = false;
        for watch in self.watches.get_mut(&(db, key.clone())).into_iter().flatten() {
            let client = &mut self.clients[watch.client.0];
            if client.disturbed {
                continue;
            }
            match (watch.dead && forgiving, removed) {
                (true, true) => watch.dead = false,
                // A server stops at such a watcher, and tells no later one.
                (true, false) => break,
                (false, _) => {
                    unfair |= watch.dead && removed;
                    client.disturbed = true;
                }
            }
        }
        unfair
    }

    /// Tells a database's watchers that all its content is replaced. `change` gives a key's
    /// state before and after.
    pub fn touch_all(
        &mut self,
        db: Db,
        forgiving: bool,
        change: impl Fn(&Bytes) -> (Presence, Presence),
    ) {
        for ((_, key), watches) in self.watches.iter_mut().filter(|(place, _)| place.0 == db) {
            let (before, after) = change(key);
            for watch in watches {
                let was_absent = watch.dead || before == Presence::Missing;
                match after {
                    Presence::Missing if before == Presence::Missing => {}
                    Presence::Missing | Presence::Dead if was_absent && forgiving => {
                        watch.dead = after == Presence::Dead;
                    }
                    _ => self.clients[watch.client.0].disturbed = true,
                }
            }
        }
    }
}

impl Index<ClientId> for Clients {
    type Output = Client;

    #[inline]
    fn index(&self, id: ClientId) -> &Client {
        &self.clients[id.0]
    }
}

impl IndexMut<ClientId> for Clients {
    #[inline]
    fn index_mut(&mut self, id: ClientId) -> &mut Client {
        &mut self.clients[id.0]
    }
}
