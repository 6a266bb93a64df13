//! Choosing the advances at which a server need not be swept.
//!
//! A complete sweep costs a real server a tick for every few volatile keys, even if none is due. Such
//! a sweep can show only one fault, a key that is reclaimed early, and a cycle that takes a key early
//! also takes it later. So in a long scenario the engine says which sweeps have nothing to reclaim,
//! and a server leaves out most of those.

use std::collections::BTreeSet;

use ttlsim_engine::{Db, commands};

use super::Simulated;
use crate::run::target::Target;
use crate::scenario::action::{Action, NodeId};
use crate::scenario::{ActiveExpiry, Scenario};

/// A scenario with fewer advances is swept at each of them.
const FEWEST_ADVANCES: usize = 100;

/// So is a server with fewer volatile keys.
const FEWEST_KEYS: usize = 100;

/// One sweep is run for each this many volatile keys' worth of advances, so that the sweeps together
/// cost about a tick for each advance.
const KEYS_PER_ADVANCE: usize = 15;

impl Simulated<'_> {
    /// The advances, counted from 0, whose sweep of the primary may be left out. The sweep before one
    /// that has something due is kept, since that is the last at which a key could go early. So are the
    /// sweep before a jump of the clock, and the last one.
    pub fn idle_sweeps(mut self, scenario: &Scenario) -> BTreeSet<usize> {
        let actions = || scenario.steps.iter().map(|step| &step.action);
        let mut idle = BTreeSet::new();
        if scenario.setup.active_expiry != ActiveExpiry::Complete
            || actions().filter(|it| matches!(it, Action::Advance(_))).count() < FEWEST_ADVANCES
            || scenario.sets("maxmemory")
            || self.begin(scenario).is_err()
        {
            return idle;
        }
        // `candidate` is the latest sweep, if it had nothing to reclaim.
        let (mut advances, mut candidate, mut left_out) = (0, None, 0);
        for step in scenario.steps.iter().take_while(|step| step.saved.is_empty()) {
            match &step.action {
                Action::Advance(span) => {
                    if let Some(tick) = self.topology.ticks(*span).next_back() {
                        let (node, now) = (self.node(NodeId::PRIMARY), self.now(NodeId::PRIMARY));
                        let volatile = (0..Db::COUNT).map(|db| node.volatile_count(Db(db))).sum();
                        let is_due = node.next_deadline().is_some_and(|due| due <= now + tick);
                        let may_skip = !is_due && volatile >= FEWEST_KEYS;
                        left_out = if may_skip { left_out + 1 } else { 0 };
                        idle.extend(candidate.take().filter(|_| may_skip));
                        match left_out * KEYS_PER_ADVANCE < volatile {
                            true => candidate = may_skip.then_some(advances),
                            false => left_out = 0,
                        }
                    }
                    advances += 1;
                }
                Action::Call(call) if call.takes.is_none() => {}
                Action::Call(_) | Action::Jump { .. } => candidate = None,
                Action::Change(..) => break,
            }
            // After a write that chance decides, the server may hold other keys than the engine.
            let only_reads = step.action.call().is_none_or(|call| {
                commands::find(&call.args[0]).is_some_and(|command| !command.writes)
            });
            let Ok(seen) = self.act(&step.action) else { break };
            let has_written =
                !only_reads || (step.action.call().is_some() && !seen.propagated.is_empty());
            if self.notes.first_nondeterministic.take().is_some() && has_written {
                break;
            }
        }
        idle
    }
}

#[cfg(test)]
mod tests {
    use ttlsim_engine::Profile;

    use super::*;

    /// The advances that are swept, in a scenario of 3,000 keys and 500 advances of a second.
    fn swept(middle: &str) -> Vec<usize> {
        let keys = String::from_iter((0..3000).map(|key| format!("SET k{key} v EX 9999, ")));
        let advances = "{repeat: 250, steps: [advance: 1s]}";
        let yaml = format!("steps: [{keys} {advances}, {middle}, {advances}]");
        let scenario = crate::scenario::read::scenarios(yaml.as_bytes()).unwrap().remove(0);
        let idle = Simulated::new(Profile::default()).idle_sweeps(&scenario);
        (0..500).filter(|advance| !idle.contains(advance)).collect()
    }

    #[test]
    fn sweeps_are_kept_wherever_a_key_could_go_early_for_the_last_time() {
        assert_eq!(swept("GET k1"), [199, 399, 499]);
        assert_eq!(swept("PEXPIRE k1 10500"), [199, 259, 260, 460, 499]);
        assert_eq!(swept("jump: 1s"), [199, 249, 399, 499]);
    }

    #[test]
    fn every_sweep_is_kept_once_the_engine_cannot_tell() {
        for middle in ["PFADD h a", "SADD s a b, SPOP s"] {
            assert_eq!(swept(middle), Vec::from_iter([199].into_iter().chain(249..500)));
        }
    }
}
