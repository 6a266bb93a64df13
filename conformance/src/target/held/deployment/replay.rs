//! Finding the step at which a server failed.
//!
//! A server that dies in a pipeline loses its unsent replies, so the scenario is played again on
//! fresh servers, one step at a time.

use ttlsim_sim::run::target::{Observation, TargetError};
use ttlsim_sim::scenario::action::Action;

use super::{Deployment, Pace, Requirements};
use crate::target::Result;

impl Deployment {
    /// Plays the scenario so far, and then `actions`, on fresh servers and a step at a time.
    fn replay(
        &mut self,
        needs: Requirements,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<()> {
        let mut group = self.fresh_group(needs, Pace::Stepwise)?;
        group.perform(&self.history.iter().collect::<Vec<_>>(), &mut Vec::new())?;
        group.perform(actions, seen)?;
        self.current = Some(group);
        Ok(())
    }

    /// Does the actions, and after an error, finds the step that is to blame.
    pub(super) fn play(&mut self, actions: &[&Action], seen: &mut Vec<Observation>) -> Result<()> {
        let mut group = self.current.take().expect("a scenario has begun, and has not failed");
        let before = seen.len();
        let error = match group.perform(actions, seen) {
            Ok(()) => {
                self.current = Some(group);
                return Ok(());
            }
            Err(error) if error.is_crash() => error,
            Err(error) => group.ended().unwrap_or(error),
        };
        let is_timed = actions.get(seen.len() - before).is_some_and(|it| it.split().is_some());
        if group.pace == Pace::Stepwise || (is_timed && error.is_crash()) {
            return Err(error);
        }
        if matches!(error, TargetError::Hung { .. }) {
            // Pipelining would make every later hang be waited out twice.
            self.pace = Pace::Stepwise;
        }
        let needs = group.needs.clone();
        drop(group);
        seen.truncate(before);
        let replayed = self.replay(needs, actions, seen);
        // A refused marker is no fault, so the replay stands. A crash counts even if it does not
        // recur.
        if !error.is_crash() || replayed.as_ref().is_err_and(TargetError::is_crash) {
            return replayed;
        }
        self.current = None;
        seen.truncate(before);
        Err(with_timing(
            error,
            "at this step or a later one; it did not again when sent one step at a time",
        ))
    }
}

/// Appends to the cause of a crash or a hang the moment at which it happened.
pub fn with_timing(mut error: TargetError, when: &str) -> TargetError {
    if let TargetError::Crashed { cause, .. } | TargetError::Hung { cause, .. } = &mut error {
        *cause = format!("{cause}, {when}");
    }
    error
}
