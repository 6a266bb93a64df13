//! The cause of a difference in or after a command that takes time.

use super::{Cause, Diagnosis, Shown};
use crate::scenario::Scenario;
use crate::scenario::action::Action;

impl Diagnosis<'_> {
    /// That command is to blame, unless the difference also shows when the time passes between steps. For a
    /// transaction, it is the queued command that shows the difference by itself, if one does.
    pub(super) fn of_timed(&mut self, found: Shown) -> Option<Cause> {
        let Shown { scenario, mismatch } = &found;
        let timed = scenario.timed_step()?;
        for mut plain in scenario.untimed()? {
            let at = timed + usize::from(plain.steps[timed].action.call().is_some());
            let Action::Jump { by, .. } = plain.steps[at].action else { continue };
            // A server that keeps deadlines by its monotonic clock takes no `jump`.
            for action in [plain.steps[at].action.clone(), Action::Advance(by)] {
                plain.steps[at].action = action;
                if let Some(shown) = self.recurs(&plain, &mismatch.symptom) {
                    return self.of_mismatch(&shown.scenario, &shown.mismatch);
                }
            }
        }
        let mut tries = unwrapped(scenario, timed).chain([scenario.clone()]);
        Cause::of_time_inside(tries.find_map(|one| self.recurs(&one, &mismatch.symptom))?)
    }
}

/// If the timed step is `EXEC`: the scenario without that transaction's brackets, with each queued command
/// in turn taking the time.
fn unwrapped(scenario: &Scenario, timed: usize) -> impl Iterator<Item = Scenario> {
    let is =
        |at: usize, name| scenario.steps[at].action.call().is_some_and(|it| it.args[0].is(name));
    let multi = (0..timed).rfind(|&at| is(timed, "EXEC") && is(at, "MULTI")).unwrap_or(timed);
    (multi + 1..timed).filter_map(move |queued| {
        let mut bare = scenario.clone();
        let takes = bare.steps.remove(timed).action.call()?.takes;
        let Action::Call(call) = &mut bare.steps[queued].action else { return None };
        call.takes = takes;
        bare.steps.remove(multi);
        Some(bare)
    })
}
