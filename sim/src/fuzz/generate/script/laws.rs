//! The steps that a scenario needs in order to test a law.

use ttlsim_engine::{Bytes, Value};

use super::Script;
use crate::fuzz::generate::Law;
use crate::scenario::action::{Action, Change, NodeId};

/// A field that no other command names.
const LASTING_FIELD: &str = "lasting";

/// A restart is slow and shows only the final state of each key. So the script moves on to new keys
/// at intervals, and one restart tests many histories.
const TURNS_PER_SET_OF_KEYS: usize = 12;

const REPLICA: NodeId = NodeId(1);

impl Script<'_> {
    pub(super) fn serve_law(&mut self, turn: usize) {
        match self.plan.law {
            Some(Law::Replica) => self.visit_replica(),
            Some(Law::Restart) if (turn + 1).is_multiple_of(TURNS_PER_SET_OF_KEYS) => {
                let first = self.retired.len();
                let fresh =
                    (first..first + self.mix.keys.len().min(2)).map(|n| format!("k{n}").into());
                self.retired.append(&mut std::mem::replace(&mut self.mix.keys, fresh.collect()));
            }
            _ => {}
        }
    }

    /// Holds or releases the replica, or reads on it the key that was last used.
    fn visit_replica(&mut self) {
        let held = self.guide.topology().node(REPLICA).held;
        let keys = if self.dice.one_in(if held { 8 } else { 30 }) {
            self.act(Action::Change(if held { Change::Release } else { Change::Hold }, REPLICA));
            if held { self.mix.keys.clone() } else { Vec::new() }
        } else if !held && self.dice.one_in(4) {
            let last = self.scenario.steps.last().and_then(|step| step.action.call()?.args.get(1));
            let used = last.filter(|word| self.mix.keys.contains(word)).cloned();
            vec![used.unwrap_or_else(|| self.dice.pick(&self.mix.keys))]
        } else {
            return;
        };
        let db = self.guide.selected(self.node, &self.client);
        let writer = std::mem::take(&mut self.client);
        self.node = REPLICA;
        keys.into_iter().for_each(|key| self.read_key(db, key));
        (self.node, self.client) = (NodeId::PRIMARY, writer);
    }

    /// The sweep law says nothing once all of a hash's fields are dead, so each hash gets a
    /// permanent field.
    pub(super) fn before_time_passes(&mut self) {
        if self.plan.law != Some(Law::Sweep) || self.guide.in_transaction(self.node, &self.client) {
            return;
        }
        let db = self.guide.selected(self.node, &self.client);
        let at_risk = self.guide.entries(self.node).filter(|entry| {
            matches!(entry.value, Value::Hash(hash) if hash.get(LASTING_FIELD.as_bytes()).is_none())
                && entry.field_deadlines().next().is_some()
                && entry.db == db
        });
        for key in Vec::<Bytes>::from_iter(at_risk.map(|entry| entry.key.clone())) {
            self.call(vec!["HSET".into(), key, LASTING_FIELD.into(), "v".into()]);
        }
    }
}
