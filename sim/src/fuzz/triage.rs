//! From suspects to findings: shrink, recognise, confirm.

use std::collections::{HashMap, HashSet};

use super::Suspect;
use super::finding::Finding;
use super::generate::{Met, Plan};
use super::oracle::{Comparer, Harness, Mismatch, Oracle};
use super::reproducer::Reproducer;
use super::signature::{Signature, is_reproduced, is_witness, last_write};
use super::symptom::{Sign, Symptom};
use super::{Law, law};
use crate::run::target::TargetError;
use crate::scenario::Scenario;

/// A fault that depends on chance gets this many runs on a fresh server to show again.
const CONFIRMATIONS: usize = 3;

/// Starts new servers.
type Open<'o> = &'o dyn Fn() -> Result<Box<dyn Comparer + Send>, TargetError>;

pub enum Examined {
    /// A finding with the same signature has been reported, or the symptom has been examined often
    /// enough.
    Known,
    New(Box<Finding>),
    /// It did not happen again on a fresh server.
    Unconfirmed,
}

pub struct Triage<'o> {
    plan: &'o Plan,
    oracle: Oracle,
    open: Open<'o>,
    /// Whether time is up, so that shrinking must stop at its best result so far.
    must_hurry: &'o dyn Fn() -> bool,
    servers: Option<Box<dyn Comparer + Send>>,
    /// How often each symptom has been seen, in what circumstances, and after which write.
    sightings: HashMap<(Symptom, Met, Option<&'static str>), u64>,
    reported: HashSet<Signature>,
}

impl<'o> Triage<'o> {
    pub fn new(
        plan: &'o Plan,
        oracle: Oracle,
        open: Open<'o>,
        must_hurry: &'o dyn Fn() -> bool,
    ) -> Self {
        Self {
            plan,
            oracle,
            open,
            must_hurry,
            servers: None,
            sightings: HashMap::new(),
            reported: HashSet::new(),
        }
    }

    pub fn examine(&mut self, suspect: &Suspect) -> Result<Examined, TargetError> {
        if !self.deserves_a_look(suspect) {
            return Ok(Examined::Known);
        }
        let mut first = Reproducer {
            scenario: Scenario::clone(&suspect.scenario),
            mismatch: suspect.mismatch.clone(),
        };
        first.scenario.steps.truncate(first.mismatch.step + 1);

        let Some((small, kind)) = self.shrink_if_new(&first)? else { return Ok(Examined::Known) };
        let confirmed = match self.confirm(&small)? {
            Some(confirmed) => Some(confirmed),
            // A crash is reported even if it does not happen again.
            None => self
                .confirm(&first)?
                .or((first.mismatch.symptom.sign == Sign::Crash).then_some(first)),
        };
        let Some(Reproducer { mut scenario, mut mismatch }) = confirmed else {
            return Ok(Examined::Unconfirmed);
        };
        let causes =
            if let Signature::Behaviours(causes) = &kind { causes.clone() } else { Vec::new() };
        if self.oracle == Oracle::Law(Law::Replica) {
            // What the primary was asked on the way may be part of the cause.
            let before = law::mirrored(&scenario.steps[..mismatch.step]);
            let step = std::mem::replace(&mut mismatch.step, before.len());
            scenario.steps.splice(..step, before);
        }
        self.reported.insert(kind);
        Ok(Examined::New(Box::new(Finding::new(suspect.seed, scenario, mismatch, causes))))
    }

    fn shrink_if_new(
        &mut self,
        first: &Reproducer,
    ) -> Result<Option<(Reproducer, Signature)>, TargetError> {
        let Self { plan, oracle, must_hurry, .. } = *self;
        let mut start = None;
        // The engine is far quicker than a server, so it goes first wherever it shows the same.
        if is_reproduced(oracle, plan.profile, &first.scenario, &first.mismatch) {
            let small =
                first.shrunk(plan, &mut Harness::modelled(oracle, plan.profile), must_hurry)?;
            if self.is_known(&self.kind(&small)) {
                return Ok(None);
            }
            start = first.recurs_in(&small.scenario, self.servers()?)?;
        }
        let mut small =
            start.as_ref().unwrap_or(first).shrunk(plan, self.servers()?, must_hurry)?;
        if let Signature::Unexplained { .. } = self.kind(&small)
            && let Some(plainer) = small.with_simplest_witness(plan, self.servers()?)?
        {
            small = plainer.shrunk(plan, self.servers()?, must_hurry)?;
        }
        let kind = self.kind(&small);
        Ok((!self.is_known(&kind)).then_some((small, kind)))
    }

    /// A second cause can have the symptom of a first, so one that keeps coming is looked at again,
    /// ever more rarely: the 1st, 4th, 16th time and so on.
    fn deserves_a_look(&mut self, suspect: &Suspect) -> bool {
        let Mismatch { step, symptom, .. } = &suspect.mismatch;
        let writer = last_write(&suspect.scenario, *step).filter(|_| is_witness(symptom));
        let sighting = match symptom.is_cosmetic {
            true => (Symptom { subject: "", ..symptom.clone() }, Met::default(), None),
            false => (symptom.clone(), suspect.met, writer),
        };
        let times = self.sightings.entry(sighting).or_default();
        *times += 1;
        times.is_power_of_two() && times.ilog2().is_multiple_of(2)
    }

    fn kind(&self, reproducer: &Reproducer) -> Signature {
        Signature::of(self.oracle, self.plan.profile, &reproducer.scenario, &reproducer.mismatch)
    }

    fn is_known(&self, kind: &Signature) -> bool {
        let alone = |&cause: &_| self.reported.contains(&Signature::Behaviours(vec![cause]));
        self.reported.contains(kind)
            || matches!(kind, Signature::Behaviours(causes) if causes.iter().all(alone))
    }

    fn servers(&mut self) -> Result<&mut dyn Comparer, TargetError> {
        Ok(&mut **match &mut self.servers {
            Some(servers) => servers,
            closed => closed.insert((self.open)()?),
        })
    }

    fn confirm(&self, reproducer: &Reproducer) -> Result<Option<Reproducer>, TargetError> {
        for _ in 0..CONFIRMATIONS {
            if let Some(again) = reproducer.recurs_in(&reproducer.scenario, &mut *(self.open)()?)? {
                return Ok(Some(again));
            }
        }
        Ok(None)
    }
}
