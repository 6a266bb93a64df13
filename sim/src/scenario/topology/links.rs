//! What the steps that change a node do to the links between nodes.
//!
//! A link that a restart or a change further upstream has broken comes back by itself, with a full
//! copy, as soon as it can. Only `follow` asks a replica to resume.

use std::cmp::Reverse;
use std::iter;

use super::history::{History, Resync};
use super::{NodeState, Topology};
use crate::scenario::Persistence;
use crate::scenario::action::{Change, NodeId};

/// The state of a node's link to its upstream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Up,
    Down,
    /// Down until a `follow`.
    Disconnected,
}

impl NodeState {
    /// Whether a replica can link to it.
    fn serves_replicas(&self) -> bool {
        self.running && (self.link == Link::Up || !self.is_replica())
    }

    fn lose_link(&mut self) {
        if self.link == Link::Up {
            self.link = Link::Down;
        }
    }
}

impl Topology {
    /// The node that this one follows, the node that that one follows, and so on.
    pub fn upstreams(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        iter::successors(self.node(id).upstream, |&upstream| self.node(upstream).upstream)
    }

    /// Every node, each before the one that it follows.
    pub fn downstream_first(&self) -> Vec<NodeId> {
        let mut ids: Vec<_> = self.ids().collect();
        ids.sort_by_key(|&id| Reverse((self.upstreams(id).count(), id)));
        ids
    }

    /// Every node, each after the one that it follows.
    pub fn upstream_first(&self) -> impl Iterator<Item = NodeId> + use<> {
        self.downstream_first().into_iter().rev()
    }

    pub(super) fn change(&mut self, change: Change, id: NodeId) -> Result<(), String> {
        if let Change::Follow(upstream) = change {
            self.find(upstream)?;
        }
        if let Some(why) = self.obstacle(change, id) {
            return Err(match change {
                Change::Follow(upstream) => format!("`{id}` cannot follow `{upstream}`: {why}"),
                _ => format!("cannot {} `{id}`: {why}", change.key()),
            });
        }
        self.changes += 1;
        for node in &mut self.nodes {
            node.resync = None;
            if self.may_have_written && node.running && !node.is_replica() {
                node.history.write();
            }
        }
        self.flow(None);
        self.change_node(change, id);
        self.flow(matches!(change, Change::Follow(_)).then_some(id));
        Ok(())
    }

    fn obstacle(&self, change: Change, id: NodeId) -> Option<&'static str> {
        let node = self.node(id);
        Some(match change {
            Change::Start if node.running => "it is already running",
            Change::Start => return None,
            _ if !node.running => "it is not running",
            Change::Stop | Change::Crash => return None,
            Change::Follow(other) if other == id || self.upstreams(other).any(|it| it == id) => {
                "it would follow itself"
            }
            Change::Follow(other) if !self.node(other).running => "that node is not running",
            Change::Follow(other) if !self.node(other).serves_replicas() => {
                "that node is a replica whose own link is down"
            }
            Change::Follow(_) => return None,
            _ if !node.is_replica() => "it is not a replica",
            Change::Hold | Change::Disconnect if node.link == Link::Disconnected => {
                "it is disconnected"
            }
            Change::Hold if node.held => "it is already held",
            Change::Release if !node.held => "it is not held",
            _ => return None,
        })
    }

    fn change_node(&mut self, change: Change, id: NodeId) {
        let (node, new_id) = (&mut self.nodes[id.index()], self.changes);
        node.held = change == Change::Hold;
        match change {
            Change::Hold | Change::Release => return,
            Change::Disconnect => return node.link = Link::Disconnected,
            Change::Follow(upstream) => (node.upstream, node.link) = (Some(upstream), Link::Down),
            Change::Promote => {
                (node.upstream, node.link) = (None, Link::Down);
                node.history = node.history.forked(new_id, Resync::Partial);
            }
            Change::Stop | Change::Crash => {
                node.running = false;
                node.lose_link();
                // Only an RDB file says where in the stream it was saved.
                if change == Change::Crash || self.persistence != Persistence::Rdb {
                    node.history = History::new(new_id);
                }
            }
            Change::Start => {
                node.running = true;
                node.history = match node.is_replica() {
                    true => node.history.without_backlog(),
                    false => node.history.copied().forked(new_id, Resync::PartialAfterRestart),
                };
            }
        }
        self.cut_replicas_of(id);
    }

    fn cut_replicas_of(&mut self, id: NodeId) {
        let replicas = self.nodes.iter_mut().filter(|node| node.upstream == Some(id));
        replicas.for_each(NodeState::lose_link);
    }

    /// Brings up each link that can come up, and passes the stream along the links.
    fn flow(&mut self, resuming: Option<NodeId>) {
        for id in self.upstream_first() {
            let Some(upstream) = self.node(id).upstream.map(|it| self.node(it)) else { continue };
            let node = &mut self.nodes[id.index()];
            if node.fed_by().is_some() {
                node.history.receive(upstream.history);
            } else if node.link == Link::Down
                && node.running
                && !node.held
                && upstream.serves_replicas()
            {
                node.resync = Some(match resuming == Some(id) {
                    true => node.history.resync_with(upstream.history),
                    false => Resync::Full,
                });
                (node.link, node.history) = (Link::Up, upstream.history.copied());
                self.cut_replicas_of(id);
            }
        }
    }
}
