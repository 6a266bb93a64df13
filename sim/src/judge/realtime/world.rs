//! The engine, run at given instants in place of the scenario's own.

use std::collections::HashMap;

use ttlsim_engine::{
    Behaviour, ClientId, Effects, Node, Profile, Protocol, Release, UnixMs, Witness,
};

use crate::run::target::{Observation, Target, TargetError};
use crate::run::transcript::Transcript;
use crate::scenario::Scenario;
use crate::scenario::action::{Action, Client, NodeId};

/// The two extremes of a background cycle that runs when it likes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background {
    /// It never comes round.
    Idle,
    /// It reclaims all that is due, before every step.
    Eager,
}

/// One way that a real run may have gone.
pub struct World<'a> {
    node: Node,
    protocol: Protocol,
    clients: HashMap<Client, ClientId>,
    pub background: Background,
    instants: &'a [UnixMs],
    /// A real run, to be followed wherever chance decides.
    witness: Option<&'a Transcript>,
    step: usize,
}

impl<'a> World<'a> {
    pub fn new(
        profile: Profile,
        background: Background,
        instants: &'a [UnixMs],
        witness: Option<&'a Transcript>,
    ) -> Self {
        // How late a release sweeps fields depends on when its cycle last came round, so a cycle
        // that is sometimes idle can reclaim them sooner than one that never is.
        let profile = match background {
            Background::Eager => profile.without(Behaviour::FieldSweepIsLate),
            Background::Idle => profile,
        };
        let (node, protocol, clients) = (Node::new(profile, 0), Protocol::Resp2, HashMap::new());
        Self { node, protocol, clients, background, instants, witness, step: 0 }
    }
}

impl Target for World<'_> {
    fn release(&self, _: NodeId) -> Release {
        self.node.profile().release()
    }

    fn begin(&mut self, scenario: &Scenario) -> Result<(), TargetError> {
        let setup = &scenario.setup;
        (self.node, self.protocol) = (Node::new(self.node.profile(), setup.seed), setup.protocol);
        let mut settings = setup.config.iter();
        (settings.try_for_each(|(name, value)| self.node.configure(name, value)))
            .map_err(|what| TargetError::Unmodelled(what.to_string()))
    }

    fn perform(
        &mut self,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<(), TargetError> {
        let mut effects = Effects::default();
        for action in actions {
            let now = self.instants[self.step];
            if self.background == Background::Eager {
                self.node.sweep(now, &mut effects);
            }
            let real = self.witness.map(|real| &real.entries[self.step].seen);
            self.node.witness(real.map(|real| Witness {
                reply: real.reply.clone(),
                events: real.events.iter().map(|(_, event)| event.clone()).collect(),
                propagated: Vec::new(),
            }));
            let reply = action.call().map(|call| {
                let client = self.clients.entry(call.client.clone());
                let client = *client.or_insert_with(|| self.node.connect(self.protocol));
                self.node.execute(now, client, &call.args, &mut effects)
            });
            if let Some(what) = effects.unmodelled.take() {
                return Err(TargetError::Unmodelled(what));
            }
            let events = effects.events.drain(..).map(|event| (NodeId::PRIMARY, event)).collect();
            seen.push(Observation { reply, events, ..Observation::default() });
            effects.clear();
            self.step += 1;
        }
        Ok(())
    }
}
