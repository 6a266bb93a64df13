//! One simulated node, with its files and its replication backlog.

use std::collections::{BTreeMap, HashMap};

use ttlsim_engine::{
    Aof, AofRequest, ClientId, Effects, Image, Node, Propagated, Reply, Source, UnixMs,
};

use crate::scenario::Persistence;
use crate::scenario::action::Client;

/// A node, and the files that survive its restart.
#[derive(Clone)]
pub struct Machine {
    pub node: Node,
    pub clients: HashMap<Client, ClientId>,
    pub blocked: BTreeMap<ClientId, Client>,
    pub rdb: Image,
    pub aof: Aof,
    /// The end of the replication stream, as far as the node has sent or received it.
    pub backlog: Vec<Propagated>,
    /// How many commands of the stream come before the backlog.
    backlog_start: usize,
}

impl Machine {
    pub fn new(mut node: Node) -> Self {
        let aof = node.rewrite_aof(UnixMs(0), &mut Effects::default());
        let (clients, blocked, rdb, backlog) = Default::default();
        Self { node, clients, blocked, rdb, aof, backlog, backlog_start: 0 }
    }

    /// How many commands of the replication stream the node has sent or received.
    pub fn offset(&self) -> usize {
        self.backlog_start + self.backlog.len()
    }

    /// The stream from an offset on.
    pub fn stream_from(&self, offset: usize) -> &[Propagated] {
        &self.backlog[offset - self.backlog_start..]
    }

    /// Gives the pushes that no reply has followed, in the order of the clients' names.
    pub fn close_clients(&mut self) -> Vec<Reply> {
        let clients = BTreeMap::from_iter(&self.clients).into_values();
        clients.flat_map(|&client| self.node.take_pushes(client)).collect()
    }

    /// Brings the files up to date with what the node has just done and propagated.
    pub fn persist(
        &mut self,
        persistence: Persistence,
        now: UnixMs,
        stream: &[Propagated],
        effects: &mut Effects,
    ) {
        let Self { node, rdb, aof, .. } = self;
        match (persistence, node.take_saved()) {
            (Persistence::Rdb, Some(saved)) => *rdb = saved,
            (Persistence::Aof, _) => {
                aof.commands.extend(stream.iter().map(|sent| node.for_aof(now, sent)));
                match node.take_aof_request() {
                    Some(AofRequest::Rewrite) => *aof = node.rewrite_aof(now, effects),
                    Some(AofRequest::Load) => node.reload_aof(now, aof, effects),
                    None => {}
                }
            }
            _ => {}
        }
    }

    pub fn restart(&mut self, node: Node, now: UnixMs, persistence: Persistence) {
        self.node = node;
        self.clients.clear();
        (self.backlog_start, self.backlog) = (self.offset(), Vec::new());
        match persistence {
            Persistence::None => {}
            Persistence::Rdb => self.backlog = self.node.load(now, &self.rdb, Source::Rdb),
            Persistence::Aof => self.node.load_aof(now, &self.aof),
        }
    }

    /// Replaces the data and the files with a copy of another node's data.
    pub fn copy(
        &mut self,
        from: &mut Self,
        now: UnixMs,
        persistence: Persistence,
        effects: &mut Effects,
    ) {
        from.node.fork(now, effects);
        self.rdb = from.node.save();
        self.node.load(now, &self.rdb, Source::FullSync);
        (self.backlog_start, self.backlog) = (from.offset(), Vec::new());
        if persistence == Persistence::Aof {
            self.aof = self.node.rewrite_aof(now, effects);
        }
    }
}
