//! Running one scenario on a target and on its oracle, and listing where they differ.

use std::borrow::Cow;

use ttlsim_engine::{Profile, Reply, commands};

use super::coverage::name_of;
use super::law::{self, Claim, Law};
use super::symptom::{Sign, Symptom};
use crate::action::NodeId;
use crate::check::Aspect;
use crate::model::{self, Profiles};
use crate::runner;
use crate::scenario::{Persistence, Scenario};
use crate::simulated::Simulated;
use crate::target::{BlindSpots, Observation, Target, TargetError};
use crate::transcript::{Entry, Transcript};

/// Where the expected behaviour comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Oracle {
    /// The engine under this profile, defects included.
    Engine(Profile),
    /// Another target, whose nearest profile this is.
    Peer(Profile),
    Law(Law),
}

/// A step at which the target did not do as the oracle did.
#[derive(Clone, Debug)]
pub struct Mismatch {
    pub step: usize,
    pub symptom: Symptom,
    /// Either is missing if that side gave out.
    pub expected: Option<Entry>,
    pub actual: Option<Entry>,
    pub halt: Option<TargetError>,
    /// Whether the two sides may hold different data from here on.
    pub derails: bool,
}

#[derive(Debug, Default)]
pub struct Comparison {
    /// How many steps were compared.
    pub steps: usize,
    /// In order, up to the first that derails.
    pub mismatches: Vec<Mismatch>,
    /// Why the rest were not, if it is something that the engine or the target lacks.
    pub cut_short: Option<TargetError>,
}

pub trait Comparer {
    /// Fails only if a target is unavailable.
    fn compare(&mut self, scenario: &Scenario) -> Result<Comparison, TargetError>;

    fn blind_spots(&self) -> BlindSpots;
}

/// A target whose clock is held, and its oracle.
pub struct Rig {
    pub oracle: Oracle,
    /// The nearest to what the target is.
    pub profile: Profile,
    pub target: Box<dyn Target + Send>,
    /// The peer, or a second copy of the target for a law's control.
    pub second: Option<Box<dyn Target + Send>>,
}

impl Rig {
    /// With the engine standing in for every server.
    pub fn modelled(oracle: Oracle, profile: Profile) -> Self {
        let engine = |profile| Box::new(Simulated::new(profile)) as Box<dyn Target + Send>;
        let second = match oracle {
            Oracle::Peer(peer) => Some(engine(peer)),
            Oracle::Law(law) if law.has_control() => Some(engine(profile)),
            _ => None,
        };
        Self { oracle, profile, target: engine(profile), second }
    }

    fn run_second(&mut self, scenario: &Scenario) -> Transcript {
        runner::run(scenario, self.second.as_deref_mut().expect("this oracle has a target"))
    }

    /// One run as two: with the primary's answers to what the replica was asked, and with the replica's.
    fn run_mirrored(&mut self, scenario: &Scenario) -> (Transcript, Transcript) {
        let mirrored = Scenario {
            steps: law::mirrored(&scenario.steps),
            setup: scenario.setup.clone(),
            ..Scenario::default()
        };
        let Transcript { entries, halt } = runner::run(&mirrored, &mut *self.target);
        let mut entries = entries.into_iter();
        let (expected, actual) = (scenario.steps.iter().map_while(|step| {
            let actual = entries.next()?;
            let is_mirrored = step.action.call().is_some_and(|call| call.node != NodeId::PRIMARY);
            Some((if is_mirrored { entries.next()? } else { actual.clone() }, actual))
        }))
        .unzip();
        (Transcript { entries: expected, halt: None }, Transcript { entries: actual, halt })
    }

    fn against_engine(
        &mut self,
        scenario: &Scenario,
        profile: Profile,
    ) -> Result<Comparison, TargetError> {
        let profiles = profile.into();
        let predicted = model::predict(scenario, &profiles);
        let actual =
            runner::run(&up_to(scenario, predicted.transcript.entries.len()), &mut *self.target);
        let expected = model::follow(predicted, scenario, &profiles, &actual).transcript;
        Runs { scenario, expected, actual }.compare(&self.blind_spots(), None)
    }

    fn against_peer(
        &mut self,
        scenario: &Scenario,
        peer: Profile,
    ) -> Result<Comparison, TargetError> {
        let sides: [Profiles; 2] = [self.profile.into(), peer.into()];
        let predicted = sides.each_ref().map(|side| model::predict(scenario, side));
        let shortest =
            predicted.iter().map(|run| &run.transcript).min_by_key(|run| run.entries.len());
        let shortest = shortest.expect("there are two sides");
        let modelled = up_to(scenario, shortest.entries.len());
        let (mut actual, mut expected) =
            (runner::run(&modelled, &mut *self.target), self.run_second(&modelled));
        if actual != expected {
            model::settle(&modelled, &sides[0], &mut actual);
            model::settle(&modelled, &sides[1], &mut expected);
        }
        expected.halt = expected.halt.or_else(|| shortest.halt.clone());
        Runs { scenario, expected, actual }.compare(&self.blind_spots(), None)
    }

    fn against_law(&mut self, scenario: &Scenario, law: Law) -> Result<Comparison, TargetError> {
        let control = law.control(scenario);
        let claims = law.claims(self.profile, scenario, &control)?;
        let lawful = up_to(scenario, claims.len());
        let (mut expected, mut actual) = match law {
            Law::Replica => self.run_mirrored(&lawful),
            _ => (
                self.run_second(&up_to(&control, claims.len())),
                runner::run(&lawful, &mut *self.target),
            ),
        };
        // A law is about replies alone.
        for Entry { seen, .. } in expected.entries.iter_mut().chain(&mut actual.entries) {
            (seen.events, seen.propagated) = Default::default();
        }
        Runs { scenario, expected, actual }.compare(&BlindSpots::default(), Some((law, &claims)))
    }
}

impl Comparer for Rig {
    fn compare(&mut self, scenario: &Scenario) -> Result<Comparison, TargetError> {
        match self.oracle {
            Oracle::Engine(profile) => self.against_engine(scenario, profile),
            Oracle::Peer(peer) => self.against_peer(scenario, peer),
            Oracle::Law(law) => self.against_law(scenario, law),
        }
    }

    /// A law needs only replies.
    fn blind_spots(&self) -> BlindSpots {
        if let Oracle::Law(_) = self.oracle {
            return BlindSpots::default();
        }
        let own = self.target.blind_spots();
        let other = self.second.as_ref().map(|peer| peer.blind_spots()).unwrap_or_default();
        BlindSpots {
            events: own.events.or(other.events),
            propagated: own.propagated.or(other.propagated),
        }
    }
}

/// What is outside the model is not sent: among it is what a server never finishes answering.
fn up_to(scenario: &Scenario, steps: usize) -> Cow<'_, Scenario> {
    let mut scenario = Cow::Borrowed(scenario);
    if steps < scenario.steps.len() {
        scenario.to_mut().steps.truncate(steps);
    }
    scenario
}

struct Runs<'s> {
    scenario: &'s Scenario,
    expected: Transcript,
    actual: Transcript,
}

impl Runs<'_> {
    fn compare(
        &self,
        blind: &BlindSpots,
        law: Option<(Law, &[Claim])>,
    ) -> Result<Comparison, TargetError> {
        let mut found = Comparison::default();
        for (step, (expected, actual)) in
            self.expected.entries.iter().zip(&self.actual.entries).enumerate()
        {
            found.steps += 1;
            if expected.seen == actual.seen {
                continue;
            }
            let aborted = [expected, actual]
                .map(|side| matches!(side.seen.reply, Some(Reply::Nil | Reply::NilArray)));
            match law.map(|(_, claims)| claims[step]) {
                Some(Claim::Nothing) => continue,
                Some(Claim::EqualUnlessAborted) if aborted[0] != aborted[1] => return Ok(found),
                _ => {}
            }
            if let Some((symptom, derails)) = self.symptom(step, blind, law.map(|(law, _)| law)) {
                let (expected, actual) = (Some(expected.clone()), Some(actual.clone()));
                found.mismatches.push(Mismatch {
                    step,
                    symptom,
                    expected,
                    actual,
                    halt: None,
                    derails,
                });
                if derails {
                    return Ok(found);
                }
            }
        }
        for (run, side) in [(&self.actual, "the target"), (&self.expected, "the oracle")] {
            match &run.halt {
                Some(error @ TargetError::Unavailable(_)) => return Err(error.clone()),
                Some(error @ (TargetError::Crashed { .. } | TargetError::Hung { .. })) => {
                    let step = run.entries.len().min(self.scenario.steps.len() - 1);
                    let expected = self.expected.entries.get(step).cloned();
                    found.mismatches.push(Mismatch::of_halt(
                        self.scenario,
                        step,
                        side,
                        error,
                        expected,
                    ));
                    break;
                }
                limit => found.cut_short = found.cut_short.take().or_else(|| limit.clone()),
            }
        }
        Ok(found)
    }

    /// The gravest way in which the step differs, and whether it derails.
    fn symptom(
        &self,
        step: usize,
        blind: &BlindSpots,
        law: Option<Law>,
    ) -> Option<(Symptom, bool)> {
        let (expected, actual) =
            (&self.expected.entries[step].seen, &self.actual.entries[step].seen);
        let subject = name_of(&self.scenario.steps[step].action);
        let events_differ = blind.events.is_none() && expected.events != actual.events;
        if let Some(symptom) = self.reply_symptom(step, law) {
            let harmless = symptom.is_wording() || (subject != "EXEC" && only_reads(subject));
            return Some((symptom, events_differ || !harmless));
        }
        if events_differ {
            return Some((Symptom::of_events(subject, &expected.events, &actual.events), true));
        }
        let setup = &self.scenario.setup;
        (blind.propagated.is_none() && expected.propagated != actual.propagated).then(|| {
            let is_applied = setup.replicas > 0 || setup.persistence == Persistence::Aof;
            (Symptom::of_streams(subject, &expected.propagated, &actual.propagated), is_applied)
        })
    }

    fn reply_symptom(&self, step: usize, law: Option<Law>) -> Option<Symptom> {
        let subject = name_of(&self.scenario.steps[step].action);
        let reply = |run: &'_ Transcript| run.entries[step].seen.reply.clone();
        let differ = |subject, expected: &Reply, actual: &Reply| {
            let are_counts = matches!((expected, actual), (Reply::Int(_), Reply::Int(_)));
            let excused = are_counts && law.is_some_and(|law| law.excuses(subject));
            (expected != actual && !excused).then(|| Symptom::of_replies(subject, expected, actual))
        };
        match (reply(&self.expected)?, reply(&self.actual)?) {
            (Reply::Array(expected), Reply::Array(actual))
                if subject == "EXEC" && expected.len() == actual.len() =>
            {
                let names = self
                    .queued_before(step, expected.len())
                    .into_iter()
                    .chain(std::iter::repeat(subject));
                names
                    .zip(expected.iter().zip(&actual))
                    .find_map(|(name, (a, b))| differ(name, a, b))
            }
            (expected, actual) => differ(subject, &expected, &actual),
        }
    }

    /// The names of the last `count` commands that the step's client had queued.
    fn queued_before(&self, step: usize, count: usize) -> Vec<&'static str> {
        let sender =
            |at: usize| self.scenario.steps[at].action.call().map(|call| (call.node, &call.client));
        let was_queued = |&at: &usize| {
            sender(at) == sender(step)
                && matches!(&self.expected.entries[at].seen.reply, Some(Reply::Status(text)) if text.is("QUEUED"))
        };
        let mut names: Vec<_> = (0..step)
            .rev()
            .filter(was_queued)
            .take(count)
            .map(|at| name_of(&self.scenario.steps[at].action))
            .collect();
        names.reverse();
        names
    }
}

/// Whether a different answer to this command leaves the data and the connection as they were.
pub fn only_reads(name: &str) -> bool {
    let changes_connection = matches!(
        name,
        "SELECT" | "MULTI" | "EXEC" | "DISCARD" | "WATCH" | "UNWATCH" | "CONFIG" | "DEBUG" | "SAVE"
    );
    commands::find(name.as_bytes()).is_some_and(|command| !command.writes && !changes_connection)
}

impl Mismatch {
    /// `side` is what crashed or hung at the step, in words.
    pub fn of_halt(
        scenario: &Scenario,
        step: usize,
        side: &str,
        halt: &TargetError,
        expected: Option<Entry>,
    ) -> Self {
        let sign = if matches!(halt, TargetError::Hung { .. }) { Sign::Hang } else { Sign::Crash };
        let subject = name_of(&scenario.steps[step].action);
        let symptom = Symptom { subject, sign, expected: String::new(), actual: side.to_owned() };
        Self { step, symptom, expected, actual: None, halt: Some(halt.clone()), derails: true }
    }

    /// What each side did in the respect that differs.
    pub fn sides(&self) -> [Option<Observation>; 2] {
        [&self.expected, &self.actual].map(|side| {
            let Observation { reply, events, propagated } = side.as_ref()?.seen.clone();
            Some(match self.symptom.sign {
                Sign::Differs(Aspect::Events) => Observation { events, ..Observation::default() },
                Sign::Differs(Aspect::Propagated) => {
                    Observation { propagated, ..Observation::default() }
                }
                _ => Observation { reply, ..Observation::default() },
            })
        })
    }

    /// The first node whose events or stream differ.
    pub fn differing_node(&self) -> Option<NodeId> {
        let (expected, actual) = (&self.expected.as_ref()?.seen, &self.actual.as_ref()?.seen);
        fn differs<T: PartialEq>(id: NodeId, a: &[(NodeId, T)], b: &[(NodeId, T)]) -> bool {
            a.iter().filter(|one| one.0 == id).ne(b.iter().filter(|one| one.0 == id))
        }
        (0..=u8::MAX).map(NodeId).find(|&id| {
            differs(id, &expected.events, &actual.events)
                || differs(id, &expected.propagated, &actual.propagated)
        })
    }
}
