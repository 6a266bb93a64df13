//! Judging a server that runs background expiry on its own schedule.
//!
//! Its clock is held, so most replies are exact. The exceptions are those that can tell a dead key
//! from a reclaimed one, and the engine knows which those are.

use ttlsim_engine::{Profile, Release, Span, commands};
use ttlsim_sim::model;
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::scenario::action::Action;

/// Whether a reply would change with the moment at which dead keys and fields are reclaimed.
pub fn depends_on_reclaiming(scenario: &Scenario, release: Release) -> bool {
    model::depends_on_reclaiming(scenario, Profile::nearest(release))
        .unwrap_or_else(|| may_depend(scenario))
}

/// The same question, answered from the text alone and erring towards yes.
fn may_depend(scenario: &Scenario) -> bool {
    let actions = scenario.steps.iter().map(|step| &step.action);
    actions.skip_while(|action| action.call().is_some()).any(|action| match action {
        Action::Call(call) => commands::is(&call.args[0], commands::Flags::SEES_DEAD),
        Action::Jump { by, .. } => *by < Span::ZERO,
        _ => false,
    })
}
