//! From suspects to causes: which to diagnose and in what order, and which are known already.
//!
//! While a run may still pass, every suspect is either recognised or diagnosed. Once it has failed,
//! diagnosis gets a share of the work that exploring has done, counted in steps so that the result
//! does not depend on speed.

use std::collections::{HashMap, HashSet};

use ttlsim_engine::{Behaviour, Reply, commands};

use super::behaviours::{self, is_reproduced};
use super::diagnosis::{Cause, Class, Diagnosis, Shown};
use super::finding::Finding;
use super::generate::{Met, Plan};
use super::lessons::{Lessons, Situation};
use super::oracle::{Comparer, Comparison, Harness, Oracle};
use super::reproducer::Reproducer;
use super::symptom::{Sign, Symptom, is_witness, last_write};
use super::{Exploration, Law, Suspect, law};
use crate::run::target::{Aspect, TargetError};
use crate::scenario::Scenario;
use crate::scenario::action::{Action, Change};

/// A fault that depends on chance gets this many runs to show again.
const CONFIRMATIONS: usize = 3;

/// What starting a run, and starting a server, count for in steps.
const COST_OF_A_RUN: usize = 40;
const COST_OF_A_START: usize = 1000;

/// Starts new servers.
type Open<'o> = &'o dyn Fn() -> Result<Box<dyn Comparer + Send>, TargetError>;

pub enum Examined {
    /// The suspect of this seed has this cause.
    Explained(u64, Box<Cause>),
    /// It did not happen again on a second server.
    Unconfirmed(Box<Suspect>),
}

/// A symptom, what its step met, and for a read the last write to its key.
type Sighting = (Symptom, Met, Option<&'static str>);

/// What came of diagnosing one kind of sighting.
#[derive(Default)]
struct History {
    /// How often it has been recognised.
    times: u64,
    /// The causes, without their examples. Each comes with the step that it blames, if any.
    causes: Vec<(Cause, Option<Situation>)>,
}

/// The triage's own servers, and the work that they have done.
struct Servers<'o> {
    open: Open<'o>,
    comparer: Option<Box<dyn Comparer + Send>>,
    work: usize,
}

impl Comparer for Servers<'_> {
    fn compare(&mut self, scenario: &Scenario) -> Result<Comparison, TargetError> {
        let actions = scenario.steps.iter().map(|step| &step.action);
        let starts = actions.filter(|it| matches!(it, Action::Change(Change::Start, _))).count();
        self.work += COST_OF_A_RUN + scenario.steps.len() + starts * COST_OF_A_START;
        let comparer = match &mut self.comparer {
            Some(comparer) => comparer,
            closed => closed.insert((self.open)()?),
        };
        let comparison = comparer.compare(scenario)?;
        let halts = comparison.mismatches.iter().filter(|one| one.symptom.is_halt()).count();
        self.work += halts * COST_OF_A_START;
        Ok(comparison)
    }
}

pub struct Triage<'o> {
    plan: &'o Plan,
    oracle: Oracle,
    servers: Servers<'o>,
    /// Whether time is up, so that shrinking must stop at its best result so far.
    must_hurry: &'o dyn Fn() -> bool,
    pub lessons: Lessons,
    /// The work that exploring has done.
    explored: usize,
    pending: Vec<(Sighting, Suspect)>,
    histories: HashMap<Sighting, History>,
    /// For causes whose culprit most scenarios now leave out. Another cause with the symptom shows in
    /// those scenarios, so the rest of the sighting need not match.
    after_damage: HashMap<Symptom, History>,
    /// How often each symptom has been diagnosed.
    looks: HashMap<Symptom, usize>,
    /// The cause that each row of the table of behaviours has been given, under a peer or a law.
    rows: HashMap<Behaviour, Cause>,
}

impl<'o> Triage<'o> {
    pub fn new(
        plan: &'o Plan,
        oracle: Oracle,
        open: Open<'o>,
        must_hurry: &'o dyn Fn() -> bool,
    ) -> Self {
        let servers = Servers { open, comparer: None, work: 0 };
        let (lessons, explored, pending, histories, after_damage, looks, rows) = Default::default();
        Self {
            plan,
            oracle,
            servers,
            must_hurry,
            lessons,
            explored,
            pending,
            histories,
            after_damage,
            looks,
            rows,
        }
    }

    pub fn add(&mut self, explored: Exploration) {
        self.lessons.add(&explored);
        self.explored += COST_OF_A_RUN + explored.coverage.steps as usize;
        self.pending.extend(explored.suspects.into_iter().map(|one| (one.sighting(), one)));
    }

    /// Whether diagnosis has done more work than exploring.
    pub fn has_had_its_share(&self) -> bool {
        self.servers.work > self.explored
    }

    /// How many kinds of difference are waiting to be diagnosed.
    pub fn backlog(&self) -> usize {
        HashSet::<&Symptom>::from_iter(self.pending.iter().map(|(sighting, _)| &sighting.0)).len()
    }

    /// Examines the suspects, the most urgent first. Those that need work on a server wait while
    /// `may_work` says no, one of each kind.
    pub fn examine<E: From<TargetError>>(
        &mut self,
        may_work: impl Fn(&Self) -> bool,
        mut take: impl FnMut(&mut Self, Examined) -> Result<(), E>,
    ) -> Result<(), E> {
        let (mut queue, mut looks) = (std::mem::take(&mut self.pending), self.looks.clone());
        // The shortest scenario is the cheapest to shrink, and the least likely to have two causes.
        queue.sort_by_key(|(_, suspect)| suspect.mismatch.step);
        queue.sort_by_cached_key(|(_, suspect)| {
            let symptom = &suspect.mismatch.symptom;
            let looks = looks.entry(symptom.clone()).or_default();
            *looks += 1;
            (suspect.mildness(), *looks > 1, suspect.likely_class(), *looks)
        });
        let mut waiting = HashSet::new();
        for (sighting, suspect) in queue {
            let symptom = &suspect.mismatch.symptom;
            let can_work = symptom.is_cosmetic || symptom.is_halt() || may_work(self);
            if let Some(cause) = self.recognise(&sighting, &suspect, can_work) {
                take(self, Examined::Explained(suspect.seed, Box::new(cause)))?;
            } else if can_work {
                *self.looks.entry(symptom.clone()).or_default() += 1;
                let causes = self.diagnose(&suspect)?;
                if causes.is_empty() {
                    take(self, Examined::Unconfirmed(Box::new(suspect.clone())))?;
                }
                for cause in causes {
                    self.remember(&sighting, &cause);
                    take(self, Examined::Explained(suspect.seed, Box::new(cause)))?;
                }
            } else if waiting.insert(sighting.clone()) {
                self.pending.push((sighting, suspect));
            }
        }
        Ok(())
    }

    /// The cause that such a sighting had before, unless it blames a step that this scenario does not
    /// have. Even so, the 4th, 16th and 64th sighting and so on are diagnosed anew if `can_work`.
    fn recognise(
        &mut self,
        sighting: &Sighting,
        suspect: &Suspect,
        can_work: bool,
    ) -> Option<Cause> {
        let earlier = || suspect.situations.iter().take(suspect.mismatch.step);
        let histories = [self.histories.get_mut(sighting), self.after_damage.get_mut(&sighting.0)];
        let (cause, times) = histories.into_iter().flatten().find_map(|history| {
            let (cause, _) = history.causes.iter().find(|(_, culprit)| {
                culprit.as_ref().is_none_or(|culprit| earlier().any(|one| one == culprit))
            })?;
            history.times += 1;
            Some((cause, history.times + 1))
        })?;
        let is_due = times.is_power_of_two() && times.ilog2().is_multiple_of(2);
        (!(is_due && can_work)).then(|| cause.clone())
    }

    fn remember(&mut self, sighting: &Sighting, cause: &Cause) {
        let profile = self.plan.profile;
        self.lessons.add_cause(profile, cause);
        let culprit = Situation::of_culprit(profile, cause);
        let history = match culprit.as_ref().is_some_and(Situation::is_dispensable) {
            true => self.after_damage.entry(sighting.0.clone()).or_default(),
            false => self.histories.entry(sighting.clone()).or_default(),
        };
        history.causes.push((Cause { shown: None, ..cause.clone() }, culprit));
    }

    /// The suspect's causes, or none if it does not happen again. Under a peer or a law, each row of
    /// the table of behaviours that decides it is a cause.
    fn diagnose(&mut self, suspect: &Suspect) -> Result<Vec<Cause>, TargetError> {
        let Self { plan, oracle, .. } = *self;
        let mut found = Reproducer {
            scenario: suspect.scenario.deciding(suspect.mismatch.step).into_owned(),
            mismatch: suspect.mismatch.clone(),
        };
        let mut rows = Vec::new();
        // The engine is far quicker than a server, so it shrinks whatever it reproduces.
        if !matches!(oracle, Oracle::Engine(_))
            && is_reproduced(oracle, plan.profile, &found.scenario, &found.mismatch)
        {
            let small =
                found.shrunk(plan, &mut Harness::modelled(oracle, plan.profile), &|| false)?;
            rows = behaviours::deciding(oracle, plan.profile, &small.scenario, &small.mismatch);
            let known: Option<Vec<_>> =
                rows.iter().map(|row| self.rows.get(row).cloned()).collect();
            if let Some(known) = known.filter(|known| !known.is_empty()) {
                return Ok(known);
            }
            match small.recurs_in(&small.scenario, &mut self.servers)? {
                Some(small) => found = small,
                None => rows.clear(),
            }
        }
        // These two are named without a run.
        if !found.mismatch.symptom.is_cosmetic
            && !found.mismatch.symptom.is_halt()
            && rows.is_empty()
        {
            found = self.shortened(found)?;
        }
        let Some(cause) = self.cause_of(&found)? else { return Ok(Vec::new()) };
        if rows.is_empty() {
            return Ok(vec![cause]);
        }
        let of_row = |row: Behaviour| {
            let named = || Cause {
                id: format!("{}/{}", cause.class, row.name()),
                class: cause.class,
                summary: row.summary().to_owned(),
                shown: Some(Shown {
                    scenario: found.scenario.clone(),
                    mismatch: found.mismatch.clone(),
                }),
                culprit: None,
                command: None,
            };
            self.rows.entry(row).or_insert_with(named).clone()
        };
        Ok(rows.into_iter().map(of_row).collect())
    }

    /// The difference in its [essence](Reproducer::essence), if it shows there.
    fn shortened(&mut self, found: Reproducer) -> Result<Reproducer, TargetError> {
        if self.plan.real_time.is_some() || matches!(self.oracle, Oracle::Law(_)) {
            return Ok(found);
        }
        Ok(found.recurs_in(&found.essence(self.plan.profile), &mut self.servers)?.unwrap_or(found))
    }

    fn cause_of(&mut self, found: &Reproducer) -> Result<Option<Cause>, TargetError> {
        let profile = if let Oracle::Peer(peer) = self.oracle { peer } else { self.plan.profile };
        let (is_held, mut lost) = (self.plan.real_time.is_none(), None);
        let trial = &mut |scenario: &Scenario| {
            if lost.is_some() {
                return Vec::new();
            }
            let compared = self.servers.compare(scenario).map_err(|error| lost = Some(error));
            compared.map_or(Vec::new(), |comparison| comparison.mismatches)
        };
        let mut diagnosis = Diagnosis { profile, is_held, trial };
        let cause = (0..CONFIRMATIONS)
            .find_map(|_| diagnosis.of_mismatch(&found.scenario, &found.mismatch));
        lost.map_or(Ok(cause), Err)
    }

    /// A cause's example, shrunk in every way that leaves it an example of that cause.
    pub fn finding(&mut self, seed: u64, cause: &Cause) -> Result<Option<Finding>, TargetError> {
        let Self { plan, oracle, must_hurry, .. } = *self;
        let Some(Shown { scenario, mismatch }) = cause.shown.clone() else { return Ok(None) };
        let mut found = Reproducer { scenario, mismatch };
        let is_row = self.rows.values().any(|row| row.id == cause.id);
        if matches!(cause.class, Class::Crash | Class::Form) && !is_row {
            found = self.shortened(found)?;
        }
        if !is_row && !must_hurry() {
            let small = found.shrunk(plan, &mut self.servers, must_hurry)?;
            // Plainer arguments can turn an example of one cause into an example of another.
            if small.scenario == found.scenario
                || self.cause_of(&small)?.is_some_and(|other| other.id == cause.id)
            {
                found = small;
            }
        }
        let Reproducer { mut scenario, mut mismatch } = found;
        let rows = behaviours::deciding(oracle, plan.profile, &scenario, &mismatch);
        if oracle == Oracle::Law(Law::Replica) {
            // What the primary was asked on the way may be part of the cause.
            let before = law::mirrored(&scenario.steps[..mismatch.step]);
            let step = std::mem::replace(&mut mismatch.step, before.len());
            scenario.steps.splice(..step, before);
        }
        let mut finding = Finding::new(seed, scenario, mismatch, rows);
        finding.scenario.name.clone_from(&cause.summary);
        Ok(Some(finding))
    }
}

impl Suspect {
    pub(super) fn sighting(&self) -> Sighting {
        let (step, symptom) = (self.mismatch.step, &self.mismatch.symptom);
        if symptom.is_cosmetic {
            return (Symptom { subject: "", ..symptom.clone() }, Met::default(), None);
        }
        let met = self.situations.get(step).map(|one| one.met).unwrap_or_default();
        (symptom.clone(), met, last_write(&self.scenario, step).filter(|_| is_witness(symptom)))
    }

    /// Orders what a command that takes time does wrong: data that a later step cannot read, other wrong
    /// data, and then a wrong reply, which leaves nothing behind.
    fn mildness(&self) -> Option<(bool, bool)> {
        let reply = self.mismatch.actual.as_ref().and_then(|entry| entry.seen.reply.as_ref());
        let is_reply = self.scenario.timed_step()? == self.mismatch.step;
        Some((is_reply, !matches!(reply, Some(Reply::Error(_)))))
    }

    /// A guess from before the control experiment, which only orders the work.
    fn likely_class(&self) -> Class {
        let (symptom, met, _) = self.sighting();
        let reads_time =
            commands::find(symptom.subject.as_bytes()).is_some_and(|it| it.reply_unit.is_some());
        match symptom.sign {
            _ if symptom.is_cosmetic => Class::Form,
            Sign::Differs(Aspect::Reply) if reads_time || met != Met::default() => Class::Expiry,
            Sign::Differs(Aspect::Reply) => Class::Unrelated,
            Sign::Differs(_) => Class::Effects,
            Sign::Crash | Sign::Hang | Sign::Refusal => Class::Crash,
        }
    }
}
