//! What a run has learnt to steer clear of, so that a known cause does not keep costing steps.
//!
//! Most scenarios leave out the steps after which the two sides' data is known to part. Whatever
//! still differs in those scenarios has another cause. The rest leave nothing out, so that a second
//! fault in the same kind of step is found too.

use std::collections::{HashMap, HashSet};

use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_engine::{Profile, Reply};

use super::Exploration;
use super::coverage::name_of;
use super::diagnosis::Cause;
use super::generate::{Avoidance, Guide, Life, Met};
use super::symptom::shape;
use crate::scenario::{Scenario, Step};

/// Scenarios are never shortened to fewer turns than this.
const SHORTEST: usize = 100;

/// A kind of step: its command, its options, what it meets and what the engine answers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Situation {
    name: &'static str,
    reply: Option<String>,
    options: Vec<&'static str>,
    pub met: Met,
}

impl Situation {
    pub fn new(step: &Step, met: Met, reply: Option<&Reply>) -> Self {
        let name = name_of(&step.action);
        let roles = step.action.call().zip(commands::find(name.as_bytes()));
        let roles = roles.into_iter().flat_map(|(call, command)| command.roles(&call.args));
        let token = |role| if let Some(Arg::Token(token)) = role { Some(token) } else { None };
        let mut options = Vec::from_iter(roles.filter_map(token));
        options.sort_unstable();
        Self { name, reply: reply.map(|reply| shape(name, reply)), options, met }
    }

    /// That of each step, as far as the engine models the scenario.
    pub fn all_in(profile: Profile, scenario: &Scenario) -> Vec<Self> {
        let Ok(mut guide) = Guide::new(profile, scenario) else { return Vec::new() };
        let of = |step| {
            let (met, reply) = guide.answer(step).ok()?;
            Some(Self::new(step, met, reply.as_ref()))
        };
        scenario.steps.iter().map_while(of).collect()
    }

    /// That of the step which a cause blames for the wrong data, if it blames one.
    pub fn of_culprit(profile: Profile, cause: &Cause) -> Option<Self> {
        let culprit = cause.culprit?;
        Self::all_in(profile, &cause.shown.as_ref()?.scenario).into_iter().nth(culprit)
    }

    /// Whether a scenario keeps its shape without such a step.
    pub fn is_dispensable(&self) -> bool {
        self.reply.is_some() && !commands::is(self.name.as_bytes(), Flags::TRANSACTION)
    }
}

/// How often some steps were compared, and how often they derailed.
#[derive(Clone, Copy, Debug, Default)]
struct Record {
    steps: usize,
    derailed: usize,
}

impl Record {
    fn add(&mut self, derailed: bool) {
        self.steps += 1;
        self.derailed += usize::from(derailed);
    }

    /// Any step may derail now and then, on data that an earlier step left wrong.
    fn derails_often(&self) -> bool {
        self.derailed * 3 >= self.steps
    }
}

#[derive(Clone, Debug, Default)]
pub struct Lessons {
    all: Record,
    by_situation: HashMap<Situation, Record>,
    /// By command and reply alone, which takes fewer scenarios to learn.
    by_reply: HashMap<(&'static str, Option<String>), Record>,
    /// Steps that answer rightly and leave the wrong data behind.
    culprits: HashSet<Situation>,
    /// Whether time alone does harm to a key, and to a field, that is exactly due.
    due: [bool; 2],
}

impl Lessons {
    pub fn is_empty(&self) -> bool {
        self.all.derailed == 0 && self.culprits.is_empty()
    }

    pub fn add(&mut self, explored: &Exploration) {
        self.all.steps += explored.coverage.steps as usize;
        for (situation, derailed) in &explored.situations {
            self.all.derailed += usize::from(*derailed);
            let (name, reply) = (situation.name, situation.reply.clone());
            self.by_reply.entry((name, reply)).or_default().add(*derailed);
            self.by_situation.entry(situation.clone()).or_default().add(*derailed);
        }
    }

    pub fn add_cause(&mut self, profile: Profile, cause: &Cause) {
        let Some(culprit) = Situation::of_culprit(profile, cause) else { return };
        if let (None, Some(shown)) = (&culprit.reply, &cause.shown)
            && let Some(Situation { met, .. }) = Situation::all_in(profile, &shown.scenario).pop()
        {
            self.due[0] |= met.key == Life::Due;
            self.due[1] |= met.field == Life::Due;
        }
        self.culprits.insert(culprit);
    }

    pub fn avoids(&self, situation: &Situation) -> bool {
        let Situation { name, reply, met, .. } = situation;
        let by_reply = || self.by_reply.get(&(*name, reply.clone()));
        situation.is_dispensable()
            && ((self.due[0] && met.key == Life::Due)
                || (self.due[1] && met.field == Life::Due)
                || self.culprits.contains(situation)
                || self
                    .by_situation
                    .get(situation)
                    .or_else(by_reply)
                    .is_some_and(Record::derails_often))
    }

    /// Whether a step with this command and reply has derailed before.
    pub fn has_derailed(&self, situation: &Situation) -> bool {
        let record = self.by_reply.get(&(situation.name, situation.reply.clone()));
        record.is_some_and(|record| record.derailed > 0)
    }
}

impl Avoidance for Lessons {
    fn leaves_out(&self, step: &Step, met: Met, reply: Option<&Reply>) -> bool {
        self.avoids(&Situation::new(step, met, reply))
    }

    /// The steps after one that derails are sent for nothing, so scenarios end at about the point
    /// where that is to be expected.
    fn most_turns(&self) -> usize {
        self.all.steps.checked_div(self.all.derailed).map_or(usize::MAX, |mean| mean.max(SHORTEST))
    }
}
