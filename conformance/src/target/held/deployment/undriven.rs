//! Judging a server that runs background expiry on its own schedule.
//!
//! Its clock is held, so most replies are exact. The exceptions are those that can tell a dead key
//! from a reclaimed one, and the engine knows which those are.

use ttlsim_engine::{Effects, Profile, Release, Reply, Span, commands};
use ttlsim_sim::model::simulated::Simulated;
use ttlsim_sim::run::normalise::Normaliser;
use ttlsim_sim::run::target::{Observation, Target};
use ttlsim_sim::scenario::action::{Action, NodeId};
use ttlsim_sim::scenario::{ActiveExpiry, Scenario};

/// Whether a reply would change with the moment at which dead keys and fields are reclaimed.
pub fn depends_on_reclaiming(scenario: &Scenario, release: Release) -> bool {
    let mut never = scenario.clone();
    never.setup.active_expiry = ActiveExpiry::Off;
    let runs = [(scenario, false), (&never, false), (&never, true)];
    match runs.map(|(scenario, at_once)| replies(scenario, Profile::nearest(release), at_once)) {
        [Some(own), Some(never), Some(at_once)] => own != never || own != at_once,
        _ => may_depend(scenario),
    }
}

/// The engine's replies, if it models the scenario. `at_once` reclaims the dead before every step.
fn replies(scenario: &Scenario, profile: Profile, at_once: bool) -> Option<Vec<Option<Reply>>> {
    let (mut engine, mut normaliser) = (Simulated::new(profile), Normaliser::default());
    engine.begin(scenario).ok()?;
    let reply = |action| {
        let now = engine.topology().node(NodeId::PRIMARY).clock;
        let node = engine.node_mut(NodeId::PRIMARY);
        if at_once && node.next_deadline().is_some_and(|deadline| deadline < now) {
            node.sweep(now, &mut Effects::default());
        }
        let mut seen = engine.act(action).ok()?;
        normaliser.apply(action, &mut seen);
        Some(seen.reply)
    };
    scenario.steps.iter().map(|step| &step.action).map(reply).collect()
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

/// The first step whose command the server does not know though its release should, and the command.
pub fn first_lack(
    actions: &[&Action],
    seen: &[Observation],
    release: Release,
) -> Option<(usize, &'static str)> {
    actions.iter().zip(seen).enumerate().find_map(|(index, (action, seen))| {
        let Some(Reply::Error(error)) = &seen.reply else { return None };
        let is_unknown = error.to_ascii_lowercase().starts_with(b"err unknown command");
        let word = &action.call().filter(|_| is_unknown)?.args[0];
        let is_due = commands::find(word).is_none_or(|it| it.exists_in(Profile::nearest(release)));
        Some((index, commands::find_real(word).filter(|_| is_due)?.name))
    })
}
