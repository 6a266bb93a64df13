//! Sending a `MIGRATE` that names one of the scenario's nodes.
//!
//! Servers may listen on a unix socket alone, so the address that is sent is that of a relay.

use ttlsim_sim::run::target::{Limit, Observation, TargetError};
use ttlsim_sim::scenario::action::{Action, Call, NodeId};
use ttlsim_sim::scenario::topology::Resync;

use super::group::Group;
use super::relay::Relay;
use crate::target::Result;

impl Group {
    pub fn migrate(&mut self, call: &Call, to: NodeId, seen: &mut Vec<Observation>) -> Result<()> {
        self.apply(&Action::Call(call.clone()))?;
        if self.node(call.node).up().has_open_transaction() {
            return Err(TargetError::unsupported(
                "MIGRATE is not sent while a transaction is open",
            ));
        }
        let target = self.node(to).up();
        if target.pause.is_some() {
            return Err(Limit::Paused("a command that would wait for its end").into());
        }
        let relay = Relay::to(target.server.address().clone(), Resync::Partial)?;
        let mut call = call.clone();
        let address = [relay.address().ip().to_string(), relay.address().port().to_string()];
        call.args.iter_mut().skip(1).zip(address).for_each(|(arg, word)| *arg = word.into());
        self.call(&[&Action::Call(call)], seen)?;
        self.node(to).up().mark(Some(seen.len() - 1))
    }
}
