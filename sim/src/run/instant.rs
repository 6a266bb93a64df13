//! Playing a scenario once for each reading of the clock in its command that takes time.

use std::ops::ControlFlow;

use super::target::{Limit, Target};
use crate::scenario::Scenario;
use crate::scenario::instant::Moment;

/// Each reading costs a run of the whole scenario.
const MOST_READINGS: u32 = 500;

/// Calls `play` with the clock set to move at the second reading, then at the third, and so on, until
/// the command ends before the move or `play` breaks off. `play` runs the scenario on the target. A move
/// at the first reading is one of the [`extremes`].
pub fn at_each_reading(
    scenario: &Scenario,
    target: &mut dyn Target,
    mut play: impl FnMut(&Scenario, &mut dyn Target) -> ControlFlow<()>,
) -> Result<(), Limit> {
    let mut scenario = scenario.clone();
    for reading in 2..=MOST_READINGS {
        scenario.move_at(Moment::Reading(reading));
        if play(&scenario, target).is_break() || target.readings() < reading {
            return Ok(());
        }
    }
    Err(Limit::TooManyReadings(MOST_READINGS))
}

/// The scenario with its clock set to move at the end of the command, and at its start.
pub fn extremes(scenario: &Scenario) -> [Scenario; 2] {
    [Moment::End, Moment::Start].map(|moment| {
        let mut scenario = scenario.clone();
        scenario.move_at(moment);
        scenario
    })
}
