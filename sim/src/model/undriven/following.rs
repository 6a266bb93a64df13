//! The engine's run that comes closest to that of a server with its own cycle.

use ttlsim_engine::{Event, Reply};

use super::{Cycle, Dependence, add_state, branch, idle_engine, is_between, is_count, reclaim_all};
use crate::model::simulated::Simulated;
use crate::model::{Modelled, Profiles};
use crate::run::runner;
use crate::run::target::{Observation, Target, TargetError};
use crate::run::transcript::{Entry, Transcript};
use crate::scenario::action::{Action, NodeId};
use crate::scenario::topology::Topology;
use crate::scenario::transaction::{self, Sent};
use crate::scenario::{Scenario, Step};

/// Of a longer run of reclamations, either all are taken to precede the command or none.
const MOST_SPLITS: usize = 16;

/// An engine after a step, and what the step brought about.
type Outcome<'w> = (Simulated<'w>, Observation);

struct Follower<'w> {
    scenario: &'w Scenario,
    real: &'w Transcript,
    sent: Vec<Sent<&'w Step>>,
    cycle: Cycle,
    dependence: Dependence,
    /// Never empty.
    states: Vec<Simulated<'w>>,
}

pub fn follow(scenario: &Scenario, profiles: &Profiles, real: &Transcript) -> Modelled {
    let mut follower = Follower {
        scenario,
        real,
        sent: transaction::answered(&scenario.steps).collect(),
        cycle: profiles.cycle,
        dependence: Dependence::of(scenario, profiles),
        states: vec![idle_engine(profiles).following(real)],
    };
    let transcript = runner::run(scenario, &mut follower);
    let notes = follower.states.first().map(|state| state.notes().clone()).unwrap_or_default();
    Modelled { transcript, notes }
}

impl<'w> Follower<'w> {
    fn act(&mut self, action: &Action) -> Result<Observation, TargetError> {
        let at = self.states[0].steps_done();
        let Some(real) = self.real.entries.get(at) else {
            self.states.truncate(1);
            return self.states[0].act(action);
        };
        if self.cycle.is_silent() && self.dependence.first_other.is_some() {
            branch(&mut self.states);
        }
        let mut events =
            if self.cycle.is_announced() { real.seen.events.clone() } else { Vec::new() };
        events.sort_by_key(|(node, _)| *node);

        let mut outcomes = Vec::new();
        for state in std::mem::take(&mut self.states) {
            if let Some(reordered) = peer_first(action, &events) {
                outcomes.extend(self.call(state.clone(), action, &reordered, real)?);
            }
            let tried = match action {
                Action::Call(_) => self.call(state, action, &events, real),
                _ => pass(state, action, &events),
            };
            outcomes.extend(tried?);
        }
        for (state, seen) in &mut outcomes {
            self.finish(state, seen);
            seen.events.sort_by_key(|(node, _)| *node);
            real.layout.events(&mut seen.events);
            if seen.events == events {
                seen.events.clone_from(&real.seen.events);
            }
        }
        // A wrong reply is graver than wrong events. Wording decides nothing about reclaiming.
        let distance = |seen: &Observation| {
            let is_right = match (&normalised(seen, real), &real.seen.reply) {
                (Some(Reply::Error(_)), Some(Reply::Error(_))) => true,
                (own, real) => own == real,
            };
            (!is_right, self.cycle.is_announced() && seen.events != real.seen.events)
        };
        let least = outcomes.iter().map(|(_, seen)| distance(seen)).min();
        outcomes.retain(|(_, seen)| Some(distance(seen)) == least);
        let seen = outcomes[0].1.clone();
        outcomes.into_iter().for_each(|(state, _)| add_state(&mut self.states, state));
        Ok(seen)
    }

    /// Runs a command after each number of the reclamations that the step's events start with.
    fn call(
        &self,
        state: Simulated<'w>,
        action: &Action,
        events: &[(NodeId, Event)],
        real: &Entry,
    ) -> Result<Vec<Outcome<'w>>, TargetError> {
        let leading = leading_reclamations(events);
        let splits =
            (0..=leading).rev().filter(|&split| leading <= MOST_SPLITS || split % leading == 0);
        let splits: Vec<_> = splits.collect();
        let mut starts = Vec::new();
        // If only a reclamation that had no event explains the reply, it is the event that is wrong.
        let due = if self.cycle.is_announced() { state.reclaimable() } else { Vec::new() };
        let is_named = |due: &&(NodeId, Event)| {
            action.call().is_some_and(|call| call.args.contains(&due.1.key))
        };
        let unheard = due.iter().find(is_named).map(|due| {
            let (mut state, mut seen) = (state.clone(), Observation::default());
            state.reclaim(due, state.topology().node(due.0).clock, &mut seen);
            (state, seen)
        });
        for (mut state, split) in std::iter::repeat_n(state, splits.len()).zip(splits) {
            let mut seen = Observation::default();
            reclaim_announced(&mut state, &events[..split], &mut seen);
            starts.push((state, seen));
        }
        let attempt = |(mut state, mut seen): Outcome<'w>| {
            let (step, sent) =
                (&self.scenario.steps[state.steps_done()], &self.sent[state.steps_done()]);
            let counts = is_count(step)
                || matches!(sent, Sent::Exec(queued) if queued.iter().any(|step| is_count(step)));
            let swept = counts.then(|| state.clone());
            let own = state.act(action)?;
            seen.events.extend(own.events);
            seen.waits.extend(own.waits);
            (seen.reply, seen.pushes) = (own.reply, own.pushes);
            if let (Some(mut swept), Some(most), Some(reply)) =
                (swept, &normalised(&seen, real), &real.seen.reply)
            {
                reclaim_all(&mut swept);
                let mut least = swept.act(action)?.reply.expect("the engine answers every command");
                real.layout.reply(&mut least);
                if most != reply && is_between(step, sent, [&least, most], reply) {
                    seen.reply = Some(reply.clone());
                }
            }
            reclaim_announced(&mut state, events, &mut seen);
            Ok((state, seen))
        };
        let is_right = |outcome: &Result<Outcome, TargetError>| {
            outcome.as_ref().is_ok_and(|(_, seen)| normalised(seen, real) == real.seen.reply)
        };
        let mut outcomes = Vec::from_iter(starts.into_iter().map(attempt));
        if !outcomes.iter().any(is_right) {
            outcomes.extend(unheard.map(attempt).filter(is_right));
        }
        outcomes.into_iter().collect()
    }

    /// After the last step of a scenario that checks events, the judge accesses the keys that are left
    /// dead, and counts their events as that step's.
    fn finish(&self, state: &mut Simulated, seen: &mut Observation) {
        if state.steps_done() == self.scenario.steps.len()
            && self.cycle.is_announced()
            && self.scenario.checks_events()
        {
            for dead in &self.dependence.left_dead {
                state.reclaim(dead, state.topology().node(dead.0).clock, seen);
            }
        }
    }
}

fn leading_reclamations(events: &[(NodeId, Event)]) -> usize {
    let reclaims = |(_, event): &&(NodeId, Event)| {
        ["expired", "hexpired", "del"].iter().any(|name| event.name.is(name))
    };
    events.iter().take_while(reclaims).count()
}

/// The events of a `MIGRATE`, if the node that it sends to may have reclaimed keys first, with those in front.
fn peer_first(action: &Action, events: &[(NodeId, Event)]) -> Option<Vec<(NodeId, Event)>> {
    let peer = action.call()?.peer()?.ok()?;
    let start = events.iter().position(|(node, _)| *node == peer)?;
    let (leading, mut reordered) = (leading_reclamations(&events[start..]), events.to_vec());
    reordered[..start + leading].rotate_right(leading);
    (leading > 0).then_some(reordered)
}

/// The reply in the form of the real one. The runner needs it as it was, to save a `DUMP` payload.
fn normalised(seen: &Observation, real: &Entry) -> Option<Reply> {
    let mut reply = seen.reply.clone()?;
    real.layout.reply(&mut reply);
    Some(reply)
}

/// Makes the reclamations that `events` has after those already `seen`, as far as they are due.
fn reclaim_announced(state: &mut Simulated, events: &[(NodeId, Event)], seen: &mut Observation) {
    while let Some(event) = events.get(seen.events.len()) {
        let before = seen.events.len();
        state.reclaim(event, state.topology().node(event.0).clock, seen);
        if seen.events.len() == before {
            break;
        }
    }
}

/// Does a step that is no command. Each reclamation came before the clock moved, or after.
fn pass<'w>(
    mut state: Simulated<'w>,
    action: &Action,
    events: &[(NodeId, Event)],
) -> Result<Vec<Outcome<'w>>, TargetError> {
    let before: Topology = state.topology().clone();
    let mut seen = Observation::default();
    // What a primary reclaims before its link is held still reaches the replica.
    let early = matches!(action, Action::Change(..)) && !events.is_empty();
    let early = early.then(|| state.clone());
    let Observation { reply, waits, .. } = state.act(action)?;
    let mut outcomes = Vec::new();
    if let Some(mut early) = early {
        reclaim_announced(&mut early, events, &mut seen);
        let own = early.act(action)?;
        seen.reply = own.reply;
        seen.waits.extend(own.waits);
        outcomes.push((early, seen));
    }
    outcomes.push((state, Observation { reply, waits, ..Observation::default() }));
    for (index, event) in events.iter().enumerate() {
        let mut others = Vec::new();
        let has_room = outcomes.len() < MOST_SPLITS;
        for (state, seen) in outcomes.iter_mut().filter(|(_, seen)| seen.events.len() <= index) {
            let clocks = [&before, state.topology()].map(|topology| topology.node(event.0).clock);
            let (earlier, later) = (clocks[0].min(clocks[1]), clocks[0].max(clocks[1]));
            // Fewer of a hash's fields may have been due at the earlier time.
            if event.1.name.is("hexpired") && has_room {
                let mut other = (state.clone(), seen.clone());
                other.0.reclaim(event, earlier, &mut other.1);
                others.extend((other.1.events.len() > index).then_some(other));
            }
            state.reclaim(event, later, seen);
        }
        outcomes.extend(others);
    }
    Ok(outcomes)
}

impl Target for Follower<'_> {
    fn release(&self, node: NodeId) -> ttlsim_engine::Release {
        self.states[0].release(node)
    }

    fn begin(&mut self, scenario: &Scenario) -> Result<(), TargetError> {
        self.states[0].begin(scenario)
    }

    fn perform(
        &mut self,
        actions: &[&Action],
        seen: &mut Vec<Observation>,
    ) -> Result<(), TargetError> {
        actions.iter().try_for_each(|action| self.act(action).map(|one| seen.push(one)))
    }
}
