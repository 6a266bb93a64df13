//! Running one scenario on a target and on its oracle, and listing where they differ.

use std::sync::Arc;

use ttlsim_engine::Profile;

use super::coverage::name_of;
use super::runs::Runs;
use super::side::Side;
use super::symptom::{Sign, Symptom};
use super::{Law, instant, law};
use crate::judge::compare::{Leniency, Spot, Value};
use crate::judge::lacks::Lacks;
use crate::model::simulated::Simulated;
use crate::model::{self, Profiles};
use crate::run::runner;
use crate::run::target::{Aspect, BlindSpots, Limit, Target, TargetError};
use crate::run::transcript::{Entry, Transcript};
use crate::scenario::Scenario;
use crate::scenario::action::NodeId;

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
    /// Either is missing if that side crashed or hung.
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
    /// In order, those after one that derails included.
    pub mismatches: Vec<Mismatch>,
    /// Why the rest were not, if it is something that the engine or the target lacks.
    pub cut_short: Option<TargetError>,
}

pub trait Comparer {
    /// Fails only if a target is unavailable.
    fn compare(&mut self, scenario: &Scenario) -> Result<Comparison, TargetError>;
}

/// A target whose clock is held, and its oracle.
pub struct Harness {
    pub oracle: Oracle,
    /// The nearest to what the target is.
    pub profile: Profile,
    pub target: Box<dyn Target + Send>,
    /// The peer, or a second copy of the target for a law's control.
    pub second: Option<Box<dyn Target + Send>>,
    /// What the target lacks, and what the peer does.
    pub lacks: [Arc<Lacks>; 2],
    pub error_codes: bool,
}

impl Harness {
    /// With the engine standing in for every server.
    pub fn modelled(oracle: Oracle, profile: Profile) -> Self {
        let engine = |profile| Box::new(Simulated::new(profile)) as Box<dyn Target + Send>;
        let second = match oracle {
            Oracle::Peer(peer) => Some(engine(peer)),
            Oracle::Law(law) if law.has_control() => Some(engine(profile)),
            _ => None,
        };
        Self {
            oracle,
            profile,
            target: engine(profile),
            second,
            lacks: Default::default(),
            error_codes: false,
        }
    }

    /// A law needs only replies.
    pub fn blind_spots(&self) -> BlindSpots {
        if let Oracle::Law(_) = self.oracle {
            return BlindSpots::default();
        }
        if let (Oracle::Engine(_), Some(blind)) = (self.oracle, self.target.own_cycle()) {
            return blind;
        }
        let other = self.second.as_ref().map(|peer| peer.blind_spots()).unwrap_or_default();
        self.target.blind_spots().or(&other)
    }

    fn leniency(&self, blind: BlindSpots) -> Leniency {
        Leniency { blind, error_codes: self.error_codes }
    }

    fn run_second(&mut self, scenario: &Scenario) -> Transcript {
        runner::run(scenario, self.second.as_deref_mut().expect("this oracle has a target"))
    }

    /// One run as two: with the primary's answers to what the replica was asked, and with the
    /// replica's.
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
        let predicted = model::predict(scenario, &profile.into());
        // Steps past the model are not sent, because some would hang a server.
        let sent = scenario.up_to(predicted.transcript.entries.len());
        let Side { run: actual, profiles, blind } =
            Side::play(&sent, profile, &predicted.transcript, &self.lacks[0], &mut *self.target);
        let expected = model::follow(predicted, scenario, &profiles, &actual).transcript;
        Runs { scenario, expected, actual }.compare(&self.leniency(blind), None)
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
        let modelled = scenario.up_to(shortest.entries.len());
        let (blind, second) = (self.blind_spots(), self.second.as_deref_mut());
        let second = second.expect("this oracle has a target");
        let is_exact =
            blind == BlindSpots::default() && self.target.is_measured() && second.is_measured();
        let mut played = [
            Side::play(
                &modelled,
                self.profile,
                &predicted[0].transcript,
                &self.lacks[0],
                &mut *self.target,
            ),
            Side::play(&modelled, peer, &predicted[1].transcript, &self.lacks[1], second),
        ];
        if played[0].run != played[1].run {
            match is_exact {
                true => played
                    .iter_mut()
                    .for_each(|it| model::settle(&modelled, &it.profiles, &mut it.run)),
                false => Side::reconcile(&modelled, &mut played, &blind),
            }
        }
        let [actual, mut expected] = played.map(|side| side.run);
        expected.halt = expected.halt.or_else(|| shortest.halt.clone());
        Runs { scenario, expected, actual }.compare(&self.leniency(blind), None)
    }

    fn against_law(&mut self, scenario: &Scenario, law: Law) -> Result<Comparison, TargetError> {
        let control = law.control(scenario);
        if law == Law::Script && control == *scenario {
            let lack = Limit::Lacks("EVAL".to_owned());
            return Ok(Comparison { cut_short: Some(lack.into()), ..Comparison::default() });
        }
        let claims = match self.target.own_cycle() {
            None => law.claims(self.profile, scenario, &control)?,
            Some(_) if law == Law::Sweep => {
                let lack = Limit::Lacks("a way to switch its background expiry off".to_owned());
                return Ok(Comparison { cut_short: Some(lack.into()), ..Comparison::default() });
            }
            Some(_) => law.claims_undriven(self.profile, scenario, &*self.target)?,
        };
        self.target.allow_for_cycle();
        self.second.iter_mut().for_each(|second| second.allow_for_cycle());
        let lawful = scenario.up_to(claims.len());
        let (mut expected, mut actual) = match law {
            Law::Replica => self.run_mirrored(&lawful),
            _ => (
                self.run_second(&control.up_to(claims.len())),
                runner::run(&lawful, &mut *self.target),
            ),
        };
        if law == Law::Script {
            law::script::convert(scenario, &mut expected, &actual);
        }
        // A law is about replies alone.
        for Entry { seen, .. } in expected.entries.iter_mut().chain(&mut actual.entries) {
            (seen.events, seen.propagated, seen.pushes) = Default::default();
        }
        Runs { scenario, expected, actual }
            .compare(&self.leniency(BlindSpots::default()), Some(&claims))
    }
}

impl Comparer for Harness {
    fn compare(&mut self, scenario: &Scenario) -> Result<Comparison, TargetError> {
        match self.oracle {
            Oracle::Engine(profile) => self.against_engine(scenario, profile),
            Oracle::Peer(peer) => self.against_peer(scenario, peer),
            Oracle::Law(Law::Instant) => {
                let leniency = self.leniency(BlindSpots::default());
                instant::compare(scenario, self.profile, &leniency, &mut *self.target)
            }
            Oracle::Law(law) => self.against_law(scenario, law),
        }
    }
}

impl Mismatch {
    /// `side` names the side that crashed or hung at the step.
    pub fn of_halt(
        scenario: &Scenario,
        step: usize,
        side: &str,
        halt: &TargetError,
        expected: Option<Entry>,
    ) -> Self {
        let sign = match halt {
            TargetError::Hung { .. } => Sign::Hang,
            TargetError::Crashed { .. } => Sign::Crash,
            _ => Sign::Refusal,
        };
        let subject = name_of(&scenario.steps[step].action);
        let symptom = Symptom {
            subject,
            sign,
            expected: String::new(),
            actual: side.to_owned(),
            is_cosmetic: false,
        };
        Self { step, symptom, expected, actual: None, halt: Some(halt.clone()), derails: true }
    }

    /// What each side did in the respect that differs.
    pub fn sides(&self) -> [Option<Value>; 2] {
        [&self.expected, &self.actual]
            .map(|side| Some(Value::of(&side.as_ref()?.seen, self.spot().aspect)))
    }

    pub fn spot(&self) -> Spot {
        let aspect =
            if let Sign::Differs(aspect) = self.symptom.sign { aspect } else { Aspect::Reply };
        Spot { step: self.step, aspect }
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
