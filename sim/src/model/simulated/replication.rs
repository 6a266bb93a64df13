//! The links between simulated nodes, and the steps that change a node's life.
//!
//! A replica is the same engine fed what the primary propagates. After a restart of either end, the
//! link is restored by a full resynchronisation.

use ttlsim_engine::{Propagated, Role, Source, Span, UnixMs};

use super::Simulated;
use crate::run::target::TargetError;
use crate::scenario::Persistence;
use crate::scenario::action::{Change, NodeId};

impl Simulated<'_> {
    /// Sends on what the primary propagated `ago`.
    pub(super) fn feed_replicas(&mut self, ago: Span, stream: &[Propagated]) {
        for replica in self.topology.ids() {
            let (state, machine) =
                (self.topology.node(replica), &mut self.machines[replica.index()]);
            if !state.follows || !state.running || machine.out_of_sync {
                continue;
            } else if state.held {
                machine.backlog.extend_from_slice(stream);
            } else {
                self.deliver(replica, state.clock - ago, stream);
            }
        }
    }

    fn deliver(&mut self, replica: NodeId, now: UnixMs, stream: &[Propagated]) {
        for command in stream {
            self.machines[replica.index()].node.apply(now, command, &mut self.effects);
        }
        let applied = std::mem::take(&mut self.effects.propagated);
        self.machines[replica.index()].persist(self.setup.persistence, now, &applied);
        self.take_notes();
    }

    pub(super) fn change(&mut self, change: Change, id: NodeId) -> Result<(), TargetError> {
        let now = self.topology.node(id).clock;
        let booted = (change == Change::Start).then(|| self.boot(id)).transpose()?;
        let kept = (booted.is_some() && self.keeps_everything()).then(|| self.node(id).save());
        let machine = &mut self.machines[id.index()];
        let backlog = std::mem::take(&mut machine.backlog);
        match (change, self.setup.persistence) {
            (Change::Stop, Persistence::Rdb) => machine.image = machine.node.save(),
            (Change::Release, _) => self.deliver(id, now, &backlog),
            (Change::Promote, _) => machine.node.set_role(Role::Primary),
            _ => {}
        }
        if id == NodeId::PRIMARY {
            // The held part of the stream is lost when the primary stops.
            self.machines.iter_mut().for_each(|machine| machine.backlog.clear());
        }
        if let Some(node) = booted {
            self.machines[id.index()].restart(node, now, self.setup.persistence);
            if let Some(image) = kept {
                self.node_mut(id).load(now, &image, Source::Aof);
            }
            let cut_off = if id == NodeId::PRIMARY {
                0..self.machines.len()
            } else {
                id.index()..id.index() + 1
            };
            self.machines[cut_off].iter_mut().for_each(|machine| machine.out_of_sync = true);
        }
        self.resynchronise();
        Ok(())
    }

    fn resynchronise(&mut self) {
        if !self.topology.node(NodeId::PRIMARY).running {
            return;
        }
        for id in self.topology.ids() {
            let state = self.topology.node(id);
            if state.follows
                && state.running
                && !state.held
                && self.machines[id.index()].out_of_sync
            {
                let image = self.node(NodeId::PRIMARY).save();
                let machine = &mut self.machines[id.index()];
                machine.node.load(state.clock, &image, Source::FullSync);
                (machine.image, machine.out_of_sync) = (image, false);
                machine.log.clear();
            }
        }
    }
}
