//! What is allowed of a server that runs background expiry on its own schedule.
//!
//! Such a server may reclaim a dead key, or a hash's dead fields, before or after any step. So the
//! engine is kept in every state that explains the real run so far, and a step is right if one of
//! those states reproduces it. The server's events say what it has reclaimed. Without events every
//! choice is tried, and only in a scenario where that can change more than a count.

mod following;

use ttlsim_engine::commands::{self, Flags};
use ttlsim_engine::{Behaviour, Event, Profile, Reply, Span};

pub(super) use self::following::follow;
use super::Profiles;
use super::simulated::Simulated;
use crate::run::runner;
use crate::run::target::{Observation, Target};
use crate::run::transcript::Transcript;
use crate::scenario::action::{Action, Change, NodeId};
use crate::scenario::transaction::{self, Sent};
use crate::scenario::wrapper::unwrapped;
use crate::scenario::{ActiveExpiry, Persistence, Scenario, Step};

/// Without events, no more states than this are kept.
const MOST_STATES: usize = 16;

/// Who decides when dead keys are reclaimed in the background.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cycle {
    /// The scenario does, by its ticks.
    #[default]
    Driven,
    /// The server does. Only a measured release is allowed its habit of taking a key at exactly its
    /// deadline: in any other server that cannot be told from an error of a millisecond.
    Own { has_events: bool, is_measured: bool },
}

impl Cycle {
    pub fn is_announced(self) -> bool {
        matches!(self, Self::Own { has_events: true, .. })
    }

    fn is_silent(self) -> bool {
        matches!(self, Self::Own { has_events: false, .. })
    }
}

/// Where a scenario's replies depend on the moments of reclaiming. No real run has a part in this.
#[derive(Debug)]
pub struct Dependence {
    /// How many steps the engine models.
    pub modelled: usize,
    /// The steps whose replies depend on them only by counting dead keys or fields.
    pub counts: Vec<usize>,
    /// The first step that depends on them in any other way.
    pub first_other: Option<usize>,
    /// The first command that may block and whose reply depends on them.
    first_wait: Option<usize>,
    /// Whether any client is sent invalidations, and whether reclaiming decides which steps show them.
    has_pushes: bool,
    moves_pushes: bool,
    /// The `expired` event of each key that is dead and untouched on a primary after the last step.
    pub left_dead: Vec<(NodeId, Event)>,
}

impl Dependence {
    /// Compares a cycle that never runs with one that runs before every step.
    pub fn of(scenario: &Scenario, profiles: &Profiles) -> Self {
        let (mut left_dead, mut first_on_replica) = (Vec::new(), None);
        let idle = idle_engine(profiles).hooked(|engine, action| {
            let seen = engine.act(action)?;
            // The primary's deletion can overtake a write to a replica, which neither extreme shows.
            if let Some(call) = action.call()
                && engine.topology().node(call.node).is_replica()
                && commands::find(&call.args[0]).is_some_and(|command| command.writes)
                && !matches!(seen.reply, Some(Reply::Error(_)))
            {
                first_on_replica.get_or_insert(engine.steps_done());
            }
            if engine.steps_done() == scenario.steps.len() {
                left_dead = engine.reclaimable();
                left_dead.retain(|(id, event)| {
                    event.name.is("expired") && !engine.topology().node(*id).is_replica()
                });
            }
            Ok(seen)
        });
        let idle = runner::run(scenario, &mut { idle });
        let eager = run_eagerly(scenario, idle_engine(profiles));
        let modelled = idle.entries.len().min(eager.entries.len());
        let (mut counts, mut first_other) = (Vec::new(), None);
        for (at, sent) in transaction::answered(&scenario.steps).enumerate().take(modelled) {
            let step = &scenario.steps[at];
            let [Some(least), Some(most)] =
                [&eager, &idle].map(|run| run.entries[at].seen.reply.as_ref())
            else {
                continue;
            };
            // Any live key is a right answer to `RANDOMKEY`, whatever has been reclaimed.
            if least == most || step.action.call().is_some_and(|call| call.args[0].is("RANDOMKEY"))
            {
                continue;
            }
            // A replica's count also depends on whether a deletion was sent before its link was held.
            if step.action.node() == Some(NodeId::PRIMARY)
                && is_between(step, &sent, [least, most], most)
            {
                counts.push(at);
            } else {
                first_other.get_or_insert(at);
            }
        }
        let first_other = first_other.into_iter().chain(first_on_replica).min();
        let pushes = || {
            idle.entries.iter().zip(&eager.entries).map(|(a, b)| [&a.seen.pushes, &b.seen.pushes])
        };
        let has_pushes = pushes().any(|[idle, _]| !idle.is_empty());
        let moves_pushes = pushes().any(|[idle, eager]| idle != eager);
        let first_wait = (0..modelled).find(|&at| {
            idle.entries[at].seen.reply != eager.entries[at].seen.reply
                && scenario.steps[at].may_block()
        });
        Self { modelled, counts, first_other, first_wait, has_pushes, moves_pushes, left_dead }
    }

    /// How many steps can be judged, if not all.
    pub fn horizon(&self, scenario: &Scenario, profiles: &Profiles) -> Option<usize> {
        let past_model =
            (self.modelled < scenario.steps.len() && may_depend(scenario)).then_some(self.modelled);
        let too_open = self.first_other.filter(|_| profiles.cycle.is_silent());
        let too_open =
            too_open.and_then(|first| Some(first.max(first_overflow(scenario, profiles)?)));
        // Invalidations are not followed. A run that is cut short would show them on its last step.
        let horizon = past_model.into_iter().chain(too_open).chain(self.first_wait).min();
        let horizon =
            horizon.map(|most| super::steps_before_waits(scenario, profiles.default, most));
        if self.moves_pushes || (self.has_pushes && horizon.is_some()) { Some(0) } else { horizon }
    }
}

/// An engine that reclaims only on access, and that keeps all of its data through a restart.
fn idle_engine<'w>(profiles: &Profiles) -> Simulated<'w> {
    // When a release would next visit a hash says nothing about another server's cycle.
    let mut profiles = profiles.without(Behaviour::FieldSweepIsLate);
    if !matches!(profiles.cycle, Cycle::Own { is_measured: true, .. }) {
        profiles = profiles.without(Behaviour::TickReclaimsAtDeadline);
    }
    let mut engine = Simulated::new(profiles);
    (engine.background, engine.keeps_everything) = (Some(super::Background::Idle), true);
    engine
}

fn reclaim_all(engine: &mut Simulated) {
    for due in engine.reclaimable() {
        engine.reclaim(&due, engine.topology().node(due.0).clock, &mut Observation::default());
    }
}

fn run_eagerly(scenario: &Scenario, engine: Simulated) -> Transcript {
    let mut eager = engine.hooked(|engine, action| {
        reclaim_all(engine);
        engine.act(action)
    });
    runner::run(scenario, &mut eager)
}

/// Adds each state that reclaiming can lead to, until there are more than [`MOST_STATES`].
fn branch(states: &mut Vec<Simulated>) {
    let mut visited = 0;
    while visited < states.len() {
        for due in states[visited].reclaimable() {
            if states.len() > MOST_STATES {
                return;
            }
            let mut next = states[visited].clone();
            next.reclaim(&due, next.topology().node(due.0).clock, &mut Observation::default());
            add_state(states, next);
        }
        visited += 1;
    }
}

fn add_state<'w>(states: &mut Vec<Simulated<'w>>, state: Simulated<'w>) {
    let own = (!states.is_empty()).then(|| state.fingerprint());
    if !states.iter().any(|other| own.as_ref() == Some(&other.fingerprint())) {
        states.push(state);
    }
}

/// The first step before which a silent cycle can have led to more than [`MOST_STATES`].
fn first_overflow(scenario: &Scenario, profiles: &Profiles) -> Option<usize> {
    let mut states = vec![idle_engine(profiles)];
    states[0].begin(scenario).ok()?;
    scenario.steps.iter().position(|step| {
        branch(&mut states);
        let overflows = states.len() > MOST_STATES;
        for mut state in std::mem::take(&mut states) {
            if state.act(&step.action).is_ok() {
                add_state(&mut states, state);
            }
        }
        overflows
    })
}

/// Whether a reply is `most`, but for counts of keys or fields, which may be as low as in `least`.
fn is_between(step: &Step, sent: &Sent<&Step>, [least, most]: [&Reply; 2], reply: &Reply) -> bool {
    match (sent, least, most, reply) {
        (Sent::Exec(queued), Reply::Array(least), Reply::Array(most), Reply::Array(replies)) => {
            [least, most, replies].iter().all(|all| all.len() == queued.len())
                && (0..queued.len())
                    .all(|at| is_between(queued[at], sent, [&least[at], &most[at]], &replies[at]))
        }
        (_, Reply::Int(least), Reply::Int(most), Reply::Int(count)) if is_count(step) => {
            (least..=most).contains(&count)
        }
        _ => least == most && reply == most,
    }
}

fn is_count(step: &Step) -> bool {
    let name = step.action.call().map(|call| &unwrapped(&call.args)[0]);
    name.is_some_and(|name| name.is("DBSIZE") || name.is("HLEN"))
}

/// Whether a reply may depend on the moments of reclaiming, going by the text alone.
pub fn may_depend(scenario: &Scenario) -> bool {
    let actions = scenario.steps.iter().map(|step| &step.action);
    actions.skip_while(|action| action.call().is_some()).any(|action| match action {
        Action::Call(call) => commands::is(&unwrapped(&call.args)[0], Flags::SEES_DEAD),
        Action::Jump { by, .. } => *by < Span::ZERO,
        _ => false,
    })
}

/// Whether Redis's files would lose a write that a store which keeps everything would show.
pub fn depends_on_files(scenario: &Scenario, profile: Profile) -> bool {
    let mut plain = scenario.clone();
    plain.setup.active_expiry = ActiveExpiry::Off;
    // Replaying an AOF has defects of its own, which no other store is expected to share.
    let sound = Behaviour::ALL
        .iter()
        .filter(|one| one.is_defect())
        .fold(profile, |profile, &one| profile.without(one));
    let [redis, store] = [false, true].map(|keeps_everything| {
        let mut engine = idle_engine(&sound.into());
        engine.keeps_everything = keeps_everything;
        run_eagerly(&plain, engine)
    });
    let crashes = |step: &Step| matches!(step.action, Action::Change(Change::Crash, _));
    (redis.halt.is_some()
        && scenario.setup.persistence == Persistence::Rdb
        && scenario.steps.iter().any(crashes))
        || redis.entries.iter().zip(&store.entries).any(|(a, b)| a.seen.reply != b.seen.reply)
}
