//! The links between simulated nodes, and the steps that change a node's life.
//!
//! A replica is the same engine fed what its upstream has propagated, and it passes that on unchanged.
//! The topology says which links are up, and how each came up.

use ttlsim_engine::{Behaviour, Propagated, Reply, Role, Source, Span};

use super::Simulated;
use crate::run::target::TargetError;
use crate::scenario::Persistence;
use crate::scenario::action::{Change, NodeId};
use crate::scenario::topology::{Link, Resync};

impl Simulated<'_> {
    /// What a linked replica has yet to be sent.
    pub(super) fn undelivered(&self, id: NodeId) -> &[Propagated] {
        let state = self.topology.node(id);
        let Some(upstream) = state.upstream.filter(|_| state.link == Link::Up) else { return &[] };
        self.machines[upstream.index()].stream_from(self.machines[id.index()].offset())
    }

    /// Sends down the chain what a node propagated `ago`.
    pub(super) fn feed_replicas(&mut self, id: NodeId, ago: Span) {
        for replica in self.topology.ids() {
            if self.topology.node(replica).fed_by() == Some(id) {
                self.deliver(replica, ago);
                self.feed_replicas(replica, ago);
            }
        }
    }

    fn deliver(&mut self, replica: NodeId, ago: Span) {
        let (stream, now) =
            (self.undelivered(replica).to_vec(), self.topology.node(replica).clock - ago);
        let machine = &mut self.machines[replica.index()];
        stream.iter().for_each(|command| machine.node.apply(now, command, &mut self.effects));
        machine.backlog.extend(stream);
        let applied = std::mem::take(&mut self.effects.propagated);
        machine.persist(self.setup.persistence, now, &applied, &mut self.effects);
        self.take_notes();
    }

    /// The topology has already taken the change into account. Returns the step's reply, if it has one.
    pub(super) fn change(
        &mut self,
        change: Change,
        id: NodeId,
    ) -> Result<Option<Reply>, TargetError> {
        let (now, persistence) = (self.topology.node(id).clock, self.setup.persistence);
        match change {
            Change::Stop | Change::Crash if self.node(id).pause().is_some() => {
                return Err(TargetError::Unmodelled("stopping a paused node".to_owned()));
            }
            Change::Stop if persistence == Persistence::Rdb => {
                self.machines[id.index()].rdb = self.node(id).save();
            }
            Change::Promote => self.node_mut(id).set_role(Role::Primary),
            Change::Follow(_) => {
                let machine = &mut self.machines[id.index()];
                machine.node.set_role(Role::Replica);
                // The server closes the connections that it unblocks.
                machine.clients.retain(|_, client| !machine.blocked.contains_key(client));
            }
            Change::Start => {
                let (node, kept) =
                    (self.boot(id)?, self.keeps_everything().then(|| self.node(id).save()));
                self.machines[id.index()].restart(node, now, persistence);
                if let Some(image) = kept {
                    self.node_mut(id).load(now, &image, Source::Aof);
                }
            }
            _ => {}
        }
        let mut reply = None;
        for replica in self.topology.upstream_first() {
            let state = self.topology.node(replica);
            let Some(upstream) = state.fed_by() else { continue };
            if let Some(resync) = state.resync {
                let is_partial = self.link(replica, upstream, resync)?;
                if replica == id && matches!(change, Change::Follow(_)) {
                    reply = Some(Resync::reply(is_partial));
                }
            }
            self.deliver(replica, Span::ZERO);
        }
        Ok(reply)
    }

    /// Returns whether the replica resumes.
    fn link(&mut self, id: NodeId, upstream: NodeId, resync: Resync) -> Result<bool, TargetError> {
        if [id, upstream].iter().any(|&end| self.node(end).pause().is_some()) {
            return Err(TargetError::Unmodelled("a new link to a paused node".to_owned()));
        }
        let behaviour = Behaviour::RestartedPrimaryResumes;
        if resync == Resync::PartialAfterRestart && self.profiles.of(upstream).has(behaviour) {
            self.notes.met.push((self.step, behaviour));
        } else if resync != Resync::Partial {
            let both = self.machines.get_disjoint_mut([id.index(), upstream.index()]);
            let [replica, upstream] = both.expect("no node follows itself");
            let now = self.topology.node(id).clock;
            replica.copy(upstream, now, self.setup.persistence, &mut self.effects);
            return Ok(false);
        }
        Ok(true)
    }
}
