//! The engine as a target whose steps go through a closure.

use ttlsim_engine::Release;

use super::simulated::Simulated;
use crate::run::target::{BlindSpots, Observation, Target, TargetError};
use crate::scenario::Scenario;
use crate::scenario::action::{Action, NodeId};

/// The closure calls [`Simulated::act`], and may inspect or change the engine or the result.
pub struct Hooked<'w, F> {
    engine: Simulated<'w>,
    step: F,
    pub blind: BlindSpots,
}

impl<'w> Simulated<'w> {
    pub fn hooked<F>(self, step: F) -> Hooked<'w, F>
    where
        F: FnMut(&mut Self, &Action) -> Result<Observation, TargetError>,
    {
        Hooked { engine: self, step, blind: BlindSpots::default() }
    }
}

impl<'w, F> Target for Hooked<'w, F>
where
    F: FnMut(&mut Simulated<'w>, &Action) -> Result<Observation, TargetError>,
{
    fn release(&self, node: NodeId) -> Release {
        self.engine.release(node)
    }

    fn blind_spots(&self) -> BlindSpots {
        self.blind.clone()
    }

    fn begin(&mut self, scenario: &Scenario) -> Result<(), TargetError> {
        self.engine.begin(scenario)
    }

    fn perform(
        &mut self,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<(), TargetError> {
        actions
            .iter()
            .try_for_each(|action| (self.step)(&mut self.engine, action).map(|one| seen.push(one)))
    }
}
