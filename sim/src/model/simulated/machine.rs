//! One simulated node, with its files.

use std::collections::HashMap;

use ttlsim_engine::{ClientId, Image, Node, Propagated, Source, UnixMs};

use crate::scenario::Persistence;
use crate::scenario::action::Client;

/// A node, and the files that survive its restart.
#[derive(Clone)]
pub struct Machine {
    pub node: Node,
    pub clients: HashMap<Client, ClientId>,
    /// The RDB file, or the base of the AOF.
    pub image: Image,
    /// The rest of the AOF.
    pub log: Vec<Propagated>,
    /// What the primary sent while the stream was held.
    pub backlog: Vec<Propagated>,
    /// Whether it has missed part of the primary's stream.
    pub out_of_sync: bool,
}

impl Machine {
    pub fn new(node: Node) -> Self {
        let (clients, image, log, backlog) = Default::default();
        Self { node, clients, image, log, backlog, out_of_sync: false }
    }

    /// Brings the files up to date with what the node has just done and propagated.
    pub fn persist(&mut self, persistence: Persistence, now: UnixMs, stream: &[Propagated]) {
        let Self { node, image, log, .. } = self;
        match (persistence, node.take_saved()) {
            (Persistence::Rdb, Some(saved)) => *image = saved,
            (Persistence::Aof, _) => log.extend(stream.iter().map(|sent| node.for_aof(now, sent))),
            _ => {}
        }
    }

    pub fn restart(&mut self, node: Node, now: UnixMs, persistence: Persistence) {
        self.node = node;
        self.clients.clear();
        match persistence {
            Persistence::None => {}
            Persistence::Rdb => self.node.load(now, &self.image, Source::Rdb),
            Persistence::Aof => {
                self.node.load(now, &self.image, Source::Aof);
                self.node.replay(now, &self.log);
            }
        }
    }
}
