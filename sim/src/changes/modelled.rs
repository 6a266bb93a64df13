//! The part of a long scenario that the engine models.
//!
//! The engine explains nothing after the first step that it does not model, and in recorded traffic that
//! may be the tenth of thousands. So both servers also play the traffic without those steps.

use ttlsim_engine::commands;

use crate::fuzz::generate::guide::Guide;
use crate::judge::compare::Spot;
use crate::judge::diff::Diff;
use crate::judge::played::Run;
use crate::run::target::TargetError;
use crate::scenario::action::Action;
use crate::scenario::{Scenario, Step};

/// A shorter scenario is diagnosed between the servers as it is.
pub const LEAST_STEPS: usize = 100;

pub struct ModelledPart {
    scenario: Scenario,
    /// The place of each of its steps in the whole.
    places: Vec<usize>,
    runs: [Run; 2],
}

impl ModelledPart {
    /// There is none if the engine models the whole, or if a server cannot play the part.
    pub fn of(diff: &Diff) -> Result<Option<Self>, TargetError> {
        let whole = diff.scenario;
        let is_modelled = || diff.runs.iter().all(|run| run.model_fit(whole).is_modelled);
        if whole.steps.len() < LEAST_STEPS
            || whole.steps.iter().any(|step| !step.saved.is_empty())
            || is_modelled()
        {
            return Ok(None);
        }
        let [Ok(first), Ok(second)] = diff.runs.map(|run| Guide::new(run.profiles.default, whole))
        else {
            return Ok(None);
        };
        let (mut guides, mut places, mut steps) = ([first, second], Vec::new(), Vec::new());
        for (place, step) in whole.steps.iter().enumerate() {
            let mut step = Step::from(step.action.clone());
            if step.action.call().is_some_and(|call| commands::find(&call.args[0]).is_none()) {
                continue;
            }
            // After a refusal a guide is only a guess. Whether the engine explains the part is checked later.
            let is_refused =
                guides.each_mut().map(|guide| guide.pass(&step).is_err()).contains(&true);
            match &mut step.action {
                Action::Call(call) if is_refused && call.args[0].is("EXEC") => {
                    call.args = vec!["DISCARD".into()]
                }
                Action::Call(_) if is_refused => continue,
                _ => {}
            }
            places.push(place);
            steps.push(step);
        }
        let scenario = Scenario {
            steps,
            setup: whole.setup.clone(),
            errors_allowed: true,
            ..Scenario::default()
        };
        if scenario.steps.is_empty() {
            return Ok(None);
        }
        let [Ok(old), Ok(new)] = [diff.runs[0].replay(&scenario)?, diff.runs[1].replay(&scenario)?]
        else {
            return Ok(None);
        };
        Ok(Some(Self { scenario, places, runs: [old, new] }))
    }

    pub fn diff(&self) -> Diff<'_> {
        Diff::of(&self.scenario, self.runs.each_ref())
    }

    pub fn in_whole(&self, spot: Spot) -> Spot {
        Spot { step: self.places[spot.step.min(self.places.len() - 1)], ..spot }
    }
}
