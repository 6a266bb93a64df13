//! Evictions in the steps that are no commands.

use ttlsim_engine::{Event, Span};

use super::Simulated;
use crate::run::target::Observation;
use crate::scenario::action::{Action, NodeId};

impl Simulated<'_> {
    /// Makes the evictions of the real run's `advance`, where the commands that drive the ticks can
    /// take a server over its limit. Before the ticks, it leaves the keys that have other events.
    pub(super) fn follow_evictions(&mut self, is_before_ticks: bool, seen: &mut Observation) {
        let id = NodeId::PRIMARY;
        if !self.node(id).evicts_at_any_time() {
            return;
        }
        self.effects.nondeterministic = true;
        let real = self.witness.and_then(|real| real.entries.get(self.step));
        // The events are sorted by key.
        let by_key = real.into_iter().flat_map(|real| {
            real.seen
                .events
                .chunk_by(|(_, one), (_, next)| (&one.key, one.db) == (&next.key, next.db))
        });
        let last = by_key.filter(|all| (all.len() == 1) == is_before_ticks).filter_map(<[_]>::last);
        let evictions = last.map(|(_, event)| event).filter(|event| event.name.is("evicted"));
        let (evictions, now): (Vec<Event>, _) = (evictions.cloned().collect(), self.now(id));
        self.machines[id.index()].node.evict_as(&evictions, now, &mut self.effects);
        self.spread(id, Span::ZERO, seen);
    }

    /// Whether a server could now evict where no step would show it.
    pub(super) fn may_evict_unseen(&self, action: &Action) -> bool {
        let changes = matches!(action, Action::Change(..));
        // A pause ends in such a step or after the last one, and a restart or a promotion brings in keys.
        let is_gap = action.call().is_none() || self.step + 1 == self.steps;
        self.machines.iter().map(|machine| &machine.node).any(|node| {
            (node.evicts_at_any_time() && (changes || self.setup.replicas > 0))
                || (is_gap && !node.evicts_at_any_time() && node.may_evict())
                || (self.profiles.on_real_time && node.has_memory_limit())
        })
    }
}
