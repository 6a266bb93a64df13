//! The steps that stop, start, hold and promote nodes.

use super::Script;
use crate::fuzz::generate::Ability;
use crate::scenario::action::{Action, Change, NodeId};

impl Script<'_> {
    /// Sometimes stops, starts, holds or promotes a node, or addresses the next commands to another
    /// node.
    pub(super) fn disturb_cluster(&mut self) {
        let id = NodeId(self.dice.below(usize::from(self.mix.setup.replicas) + 1) as u8);
        let state = self.guide.topology().node(id);
        let change = match self.dice.below(200) {
            0..50 if !state.running => Change::Start,
            0..30 if state.held => Change::Release,
            0..10 => Change::Hold,
            50 if self.plan.can(Ability::Stop) => Change::Stop,
            51 if self.plan.can(Ability::Crash) => Change::Crash,
            52 if self.plan.can(Ability::Promotion) => Change::Promote,
            53 | 54 if state.running && state.follows && self.plan.can(Ability::Settings) => {
                self.node = id;
                if !self.guide.in_transaction(id, &self.client) {
                    self.say(&["CONFIG", "SET", "replica-read-only", "no"]);
                }
                return;
            }
            // A read-only replica refuses most commands, so few in a row are sent to one.
            60..80 if state.running => return self.node = id,
            80..110 => return self.node = NodeId::PRIMARY,
            _ => return,
        };
        self.act(Action::Change(change, id));
    }
}
