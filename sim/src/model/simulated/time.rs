//! The background ticks of an `advance`, with random choices made by the seed or taken from a real
//! run.

use std::collections::{HashMap, HashSet};

use ttlsim_engine::{Effects, Event, Node, Role, Span, UnixMs, Witness};

use super::Simulated;
use crate::run::target::Observation;
use crate::scenario::ActiveExpiry;
use crate::scenario::action::NodeId;
use crate::scenario::topology::{Round, Topology};

impl Simulated<'_> {
    pub(super) fn advance(&mut self, before: &Topology, span: Span, seen: &mut Observation) {
        let mode = self.setup.active_expiry;
        // Replicas go first, so that what they reclaim themselves precedes the primary's stream.
        let order = before.downstream_first();
        let running = || order.iter().copied().filter(|&id| before.node(id).running);
        if mode == ActiveExpiry::Sampled && running().any(|id| self.node(id).has_blocked_consumer())
        {
            self.unmodelled = Some("a blocked XREADGROUP under sampled active expiry".to_owned());
        }
        let real = self.witness.and_then(|real| real.entries.get(self.step));
        if mode == ActiveExpiry::Sampled && real.is_none() {
            for id in running() {
                let node = &mut self.machines[id.index()].node;
                node.witness(None);
                tick_while_due(node, before, before.node(id).clock, span, &mut self.effects);
                // Even where no key is sampled, which tick finds it decides what else is due by then.
                self.effects.nondeterministic |= !self.effects.events.is_empty();
                self.spread(id, Span::ZERO, seen);
            }
            return;
        }
        for (at, round) in before.rounds(span, mode) {
            for id in running() {
                let now = before.node(id).clock + at;
                if round == Round::Sampled {
                    self.machines[id.index()].node.reclaim_overdue(now, &mut self.effects);
                    self.spread(id, span - at, seen);
                }
                // A second pass takes the keys that had to wait for their fields in the first.
                for _ in 0..if round == Round::Sampled { 2 } else { 1 } {
                    if round == Round::Sampled
                        && self.node(id).next_deadline().is_none_or(|due| due > now)
                    {
                        break;
                    }
                    let witness = real.map(|real| outstanding(&real.seen, seen, id, before));
                    let node = &mut self.machines[id.index()].node;
                    node.witness(witness);
                    match round {
                        Round::Complete => node.sweep(now, &mut self.effects),
                        Round::Sampled => node.tick(now, &mut self.effects),
                    }
                    self.spread(id, span - at, seen);
                }
            }
        }
    }
}

/// The events of a real node in this step that the simulated node has not raised yet and can raise
/// now.
///
/// A real run does not say at which tick it reclaimed a key, so the simulated node takes the first
/// tick at which it can: once the key's fields, and any replica's own copy of it, have expired as
/// they really did.
fn outstanding(real: &Observation, done: &Observation, id: NodeId, topology: &Topology) -> Witness {
    let mut matched = HashMap::<_, usize>::new();
    done.events.iter().for_each(|event| *matched.entry(event).or_default() += 1);
    let mut left: Vec<_> = real.events.iter().collect();
    left.retain(|event| matched.get_mut(event).filter(|n| **n > 0).map(|n| *n -= 1).is_none());

    let comes_first = |(node, event): &&&(NodeId, Event)| {
        if *node == id {
            event.name.is("hexpired")
        } else {
            topology.upstreams(*node).any(|upstream| upstream == id)
        }
    };
    let waiting: HashSet<_> =
        left.iter().filter(comes_first).map(|(_, e)| (e.db, &e.key)).collect();
    let is_ready =
        |event: &Event| !event.name.is("expired") || !waiting.contains(&(event.db, &event.key));
    let own = left.iter().filter(|(node, event)| *node == id && is_ready(event));
    let events = own.map(|(_, event)| event.clone()).collect();
    let stream =
        real.propagated.iter().filter(|(node, sent)| *node == id && sent.args[0].is("HDEL"));
    Witness { reply: None, events, propagated: stream.map(|(_, sent)| sent.clone()).collect() }
}

/// Runs the ticks of an `advance`, passing over those at which nothing is due.
fn tick_while_due(
    node: &mut Node,
    before: &Topology,
    start: UnixMs,
    span: Span,
    out: &mut Effects,
) {
    let mut done = Span::ZERO;
    while let Some(due) = node.next_deadline() {
        let idle = (due - start - Span::millis(1)).clamp(done, span);
        let Some(tick) = before.ticks_between(idle, span).next() else { break };
        node.tick(start + tick, out);
        done = tick;
        // A replica keeps its dead keys for the primary to remove, so they would stay due for ever.
        if node.role() == Role::Replica {
            node.tick(start + before.ticks(span).next_back().unwrap_or(tick), out);
            break;
        }
    }
}
