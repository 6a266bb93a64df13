//! From suspects to findings: shrink, recognise, confirm.

use std::collections::{HashMap, HashSet};

use ttlsim_engine::Reply;

use super::Suspect;
use super::finding::Finding;
use super::kind::{Kind, is_reproduced, is_witness, last_write};
use super::law::{self, Law};
use super::oracle::{Comparer, Mismatch, Oracle, Rig};
use super::symptom::{Sign, Symptom};
use crate::action::{Action, Call};
use crate::generate::{Met, Plan, Shrinker, probes};
use crate::scenario::Scenario;
use crate::target::{Observation, TargetError};

/// How many smaller scenarios are tried for one suspect. One that hangs or will not start counts for many, since it
/// costs a timeout.
const ATTEMPTS: usize = 2000;
const ATTEMPTS_ON_REAL_TIME: usize = 250;
const COST_OF_A_HANG: usize = 80;

/// A fault that depends on chance gets this many runs on a fresh server to show again.
const CONFIRMATIONS: usize = 3;

/// Starts new servers.
type Open<'o> = &'o dyn Fn() -> Result<Box<dyn Comparer + Send>, TargetError>;

pub enum Outcome {
    /// It is of a kind that has been reported, or is taken to be.
    Known,
    New(Box<Finding>),
    /// It did not happen again on a fresh server.
    Unconfirmed,
}

pub struct Triage<'o> {
    plan: &'o Plan,
    oracle: Oracle,
    open: Open<'o>,
    servers: Option<Box<dyn Comparer + Send>>,
    /// How often each symptom has been seen, in what circumstances, and after which write.
    sightings: HashMap<(Symptom, Met, Option<&'static str>), u64>,
    reported: HashSet<Kind>,
}

impl<'o> Triage<'o> {
    pub fn new(plan: &'o Plan, oracle: Oracle, open: Open<'o>) -> Self {
        Self {
            plan,
            oracle,
            open,
            servers: None,
            sightings: HashMap::new(),
            reported: HashSet::new(),
        }
    }

    pub fn examine(&mut self, suspect: &Suspect) -> Result<Outcome, TargetError> {
        if !self.deserves_a_look(suspect) {
            return Ok(Outcome::Known);
        }
        let mut first = Specimen {
            scenario: Scenario::clone(&suspect.scenario),
            mismatch: suspect.mismatch.clone(),
        };
        first.scenario.steps.truncate(first.mismatch.step + 1);

        // The engine is far quicker than a server, so it goes first wherever it shows the same.
        let mut start = first.clone();
        if is_reproduced(self.oracle, self.plan.profile, &first.scenario, &first.mismatch) {
            let small =
                first.shrunk(self.plan, &mut Rig::modelled(self.oracle, self.plan.profile))?;
            if self.is_known(&self.kind(&small)) {
                return Ok(Outcome::Known);
            }
            start = first.recurs_in(&small.scenario, self.servers()?)?.unwrap_or(start);
        }
        let mut small = start.shrunk(self.plan, self.servers()?)?;
        if let Kind::Unexplained { .. } = self.kind(&small)
            && let Some(plainer) = small.with_plainest_witness(self.plan, self.servers()?)?
        {
            small = plainer.shrunk(self.plan, self.servers()?)?;
        }
        let kind = self.kind(&small);
        if self.is_known(&kind) {
            return Ok(Outcome::Known);
        }
        let confirmed = match self.confirm(&small)? {
            Some(confirmed) => Some(confirmed),
            // That a server died is beyond doubt, even if it will not do so again.
            None => self
                .confirm(&first)?
                .or((first.mismatch.symptom.sign == Sign::Crash).then_some(first)),
        };
        let Some(Specimen { mut scenario, mut mismatch }) = confirmed else {
            return Ok(Outcome::Unconfirmed);
        };
        let causes = if let Kind::Behaviours(causes) = &kind { causes.clone() } else { Vec::new() };
        if self.oracle == Oracle::Law(Law::Replica) {
            // What the primary was asked on the way may be part of the cause.
            let before = law::mirrored(&scenario.steps[..mismatch.step]);
            let step = std::mem::replace(&mut mismatch.step, before.len());
            scenario.steps.splice(..step, before);
        }
        self.reported.insert(kind);
        Ok(Outcome::New(Box::new(Finding::new(suspect.seed, scenario, mismatch, causes))))
    }

    /// A second cause can have the symptom of a first, so one that keeps coming is looked at again,
    /// ever more rarely: the 1st, 4th, 16th time and so on.
    fn deserves_a_look(&mut self, suspect: &Suspect) -> bool {
        let Mismatch { step, symptom, .. } = &suspect.mismatch;
        let writer = last_write(&suspect.scenario, *step).filter(|_| is_witness(symptom));
        let times = self.sightings.entry((symptom.clone(), suspect.met, writer)).or_default();
        *times += 1;
        times.is_power_of_two() && times.ilog2().is_multiple_of(2)
    }

    fn kind(&self, specimen: &Specimen) -> Kind {
        Kind::of(self.oracle, self.plan.profile, &specimen.scenario, &specimen.mismatch)
    }

    fn is_known(&self, kind: &Kind) -> bool {
        let alone = |&cause: &_| self.reported.contains(&Kind::Behaviours(vec![cause]));
        self.reported.contains(kind)
            || matches!(kind, Kind::Behaviours(causes) if causes.iter().all(alone))
    }

    fn servers(&mut self) -> Result<&mut dyn Comparer, TargetError> {
        Ok(&mut **match &mut self.servers {
            Some(servers) => servers,
            closed => closed.insert((self.open)()?),
        })
    }

    fn confirm(&self, specimen: &Specimen) -> Result<Option<Specimen>, TargetError> {
        for _ in 0..CONFIRMATIONS {
            if let Some(again) = specimen.recurs_in(&specimen.scenario, &mut *(self.open)()?)? {
                return Ok(Some(again));
            }
        }
        Ok(None)
    }
}

/// A scenario and a mismatch in it.
#[derive(Clone)]
struct Specimen {
    scenario: Scenario,
    mismatch: Mismatch,
}

impl Specimen {
    /// The same difference in another scenario.
    fn recurs_in(
        &self,
        scenario: &Scenario,
        comparer: &mut dyn Comparer,
    ) -> Result<Option<Self>, TargetError> {
        let mut mismatches = comparer.compare(scenario)?.mismatches.into_iter();
        let same = mismatches.find(|found| self.mismatch.symptom.persists_as(&found.symptom));
        Ok(same.map(|mismatch| Self { scenario: scenario.clone(), mismatch }))
    }

    /// Once two sides hold different data, nearly any command shows it. If a plain read in place of
    /// this step does, then the step was only a witness, and the read can stand for them all.
    fn with_plainest_witness(
        &self,
        plan: &Plan,
        comparer: &mut dyn Comparer,
    ) -> Result<Option<Self>, TargetError> {
        let (step, mut scenario) = (self.mismatch.step, self.scenario.clone());
        let Some(witness) = self.scenario.steps[step]
            .action
            .call()
            .filter(|_| step > 0 && !self.mismatch.symptom.is_halt())
        else {
            return Ok(None);
        };
        let is_answer = |side: &Option<Observation>| {
            side.as_ref()
                .and_then(|seen| seen.reply.as_ref())
                .is_some_and(|reply| !matches!(reply, Reply::Error(_)))
        };
        for args in probes(&self.scenario).into_iter().filter(|args| plan.allows(args)) {
            scenario.steps[step].action = Action::Call(Call { args, ..witness.clone() });
            let mut mismatches = comparer.compare(&scenario)?.mismatches.into_iter();
            if let Some(mismatch) =
                mismatches.find(|found| found.step == step && found.sides().iter().all(is_answer))
            {
                return Ok(Some(Self { scenario, mismatch }));
            }
        }
        Ok(None)
    }

    fn shrunk(&self, plan: &Plan, comparer: &mut dyn Comparer) -> Result<Self, TargetError> {
        let attempts = if plan.real_time.is_some() { ATTEMPTS_ON_REAL_TIME } else { ATTEMPTS };
        let (mut best, mut spent) = (Ok(self.clone()), 0);
        Shrinker::new(plan, self.scenario.clone()).minimise(|candidate| {
            let recurred = self.recurs_in(candidate, comparer).transpose();
            let fails = recurred.is_some();
            spent += if fails && matches!(self.mismatch.symptom.sign, Sign::Hang | Sign::Refusal) {
                COST_OF_A_HANG
            } else {
                1
            };
            if let Some(result) = recurred {
                best = result;
            }
            (best.is_ok() && spent < attempts).then_some(fails)
        });
        best
    }
}
