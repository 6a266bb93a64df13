//! Telling the runner which clients have begun to wait, and which have been answered.

use super::Simulated;
use crate::run::target::{Observation, Wait};
use crate::scenario::action::NodeId;

impl Simulated<'_> {
    /// Whether any client is blocked after the steps so far.
    pub fn has_blocked_client(&self) -> bool {
        self.machines.iter().any(|machine| !machine.blocked.is_empty())
    }

    /// Times out the blocked clients of every node by its clock.
    pub(super) fn time_out_blocked(&mut self, seen: &mut Observation) {
        for id in self.topology.ids() {
            let now = self.topology.node(id).clock;
            self.node_mut(id).time_out(now);
            self.take_woken(id, seen);
        }
    }

    #[inline]
    pub(super) fn take_woken(&mut self, node: NodeId, seen: &mut Observation) {
        let machine = &mut self.machines[node.index()];
        while let Some((id, reply)) = machine.node.take_woken() {
            let client = machine.blocked.remove(&id).expect("a woken client was blocked");
            seen.waits.push(Wait::Ends { node, client, reply: Some(reply) });
        }
    }

    /// Leaves the blocked clients of a node that stops without a reply.
    pub(super) fn abandon_blocked(&mut self, node: NodeId, seen: &mut Observation) {
        let machine = &mut self.machines[node.index()];
        for (id, client) in std::mem::take(&mut machine.blocked) {
            machine.node.stop_waiting(id);
            seen.waits.push(Wait::Ends { node, client, reply: None });
        }
    }
}
