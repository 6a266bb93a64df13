//! Reclaiming one key at a time, for following a cycle that runs on the server's own schedule.

use ttlsim_engine::{Db, Event, Span, UnixMs};

use super::Simulated;
use crate::run::target::Observation;
use crate::scenario::action::NodeId;

impl<'w> Simulated<'w> {
    /// The first event of each reclamation that a cycle could make now.
    pub fn reclaimable(&self) -> Vec<(NodeId, Event)> {
        let running = self.topology.ids().filter(|&id| self.topology.node(id).running);
        let of =
            |id| self.node(id).reclaimable(self.topology.node(id).clock).map(move |it| (id, it));
        running.flat_map(of).collect()
    }

    /// Makes the reclamation that starts with this event, if it is due at `now`.
    pub fn reclaim(&mut self, (id, event): &(NodeId, Event), now: UnixMs, seen: &mut Observation) {
        if self.topology.node(*id).running {
            self.machines[id.index()].node.reclaim_as(event, now, &mut self.effects);
            self.spread(*id, Span::ZERO, seen);
        }
    }

    /// Equal for two runs of the same steps only if their reclamations have had the same effect.
    pub(crate) fn fingerprint(&self) -> impl PartialEq + use<'w> {
        let of_node = |id: NodeId| {
            let machine = &self.machines[id.index()];
            let entries = machine
                .node
                .entries()
                .map(|entry| (entry.db, entry.key.clone(), entry.deadline, entry.value.clone()));
            let mut entries: Vec<(Db, _, _, _)> = entries.collect();
            entries.sort_by(|a, b| (a.0, &a.1).cmp(&(b.0, &b.1)));
            let mut doomed: Vec<_> = machine.clients.values().copied().collect();
            doomed.retain(|&client| machine.node.has_tripped_watch(client));
            doomed.sort();
            let counters = self.reads_counters.then(|| machine.node.counters());
            (entries, doomed, self.undelivered(id).to_vec(), counters)
        };
        self.topology.ids().map(of_node).collect::<Vec<_>>()
    }
}
