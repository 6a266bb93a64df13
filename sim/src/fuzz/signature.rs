//! Which shrunk differences are the same one.
//!
//! One cause shows in many ways, so a symptom is too fine a measure. Where the engine can reproduce
//! a difference, the cause is the row of its table of behaviours that decides it. Where it cannot,
//! the commands that the shrunk scenario could not do without have to serve.

use ttlsim_engine::{Behaviour, Profile, commands};

use super::Law;
use super::coverage::name_of;
use super::oracle::{Comparer, Harness, Mismatch, Oracle};
use super::runs::only_reads;
use super::shrink::is_stand_in;
use super::symptom::{Sign, Symptom};
use crate::judge::explain::{self, Fit, Misfit, Switches};
use crate::model::Profiles;
use crate::run::target::Aspect;
use crate::scenario::Scenario;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Signature {
    Behaviours(Vec<Behaviour>),
    /// No behaviour explains it. Only the parts that say something about the cause are set, and
    /// commands are named by their [`family`].
    Unexplained {
        subject: Option<&'static str>,
        shape: Option<(Sign, String, String)>,
        writer: Option<&'static str>,
    },
}

/// What a server wraps around, or puts before, the propagation of any command at all.
const HOUSEKEEPING: [&str; 4] = ["MULTI", "EXEC", "DEL", "UNLINK"];

impl Signature {
    pub fn of(oracle: Oracle, profile: Profile, scenario: &Scenario, mismatch: &Mismatch) -> Self {
        let causes = causes(oracle, profile, scenario, mismatch);
        if !causes.is_empty() {
            return Self::Behaviours(causes);
        }
        let symptom = &mismatch.symptom;
        let mut words =
            symptom.expected.split_whitespace().chain(symptom.actual.split_whitespace()).peekable();
        let is_housekeeping = symptom.sign == Sign::Differs(Aspect::Propagated)
            && words.peek().is_some()
            && words.all(|word| HOUSEKEEPING.contains(&word));
        let writer =
            last_write(scenario, mismatch.step).filter(|name| !is_stand_in(name.as_bytes()));
        let (subject, writer) = (family(symptom.subject), writer.map(family));
        let shape = || Some((symptom.sign, symptom.expected.clone(), symptom.actual.clone()));
        let (subject, shape, writer) = match oracle {
            _ if symptom.is_cosmetic || is_housekeeping => (None, shape(), None),
            _ if !is_witness(symptom) => (Some(subject), shape(), None),
            // These two laws only read keys back, so the reading command says little about the
            // cause.
            Oracle::Law(Law::Replica | Law::Restart) => (None, None, writer),
            _ => (Some(subject), None, writer),
        };
        Self::Unexplained { subject, shape, writer }
    }
}

/// Whether the symptom is a read's wrong answer, which an earlier write may be to blame for.
pub fn is_witness(symptom: &Symptom) -> bool {
    only_reads(symptom.subject)
        && !symptom.is_cosmetic
        && symptom.sign == Sign::Differs(Aspect::Reply)
}

/// The last command before the step that changed what it reads: one that names its key, if it has
/// one.
pub fn last_write(scenario: &Scenario, step: usize) -> Option<&'static str> {
    let key = scenario.steps[step].action.call()?.args.get(1);
    let mut earlier = scenario.steps[..step].iter().rev().map(|step| &step.action);
    let writer = earlier.find(|action| {
        action.call().is_some_and(|call| {
            commands::find(&call.args[0]).is_some_and(|command| command.writes)
                && key.is_none_or(|key| call.args[1..].contains(key))
        })
    });
    writer.map(name_of)
}

/// One name for commands that differ only in their unit of time, or in their end of a list.
fn family(name: &'static str) -> &'static str {
    match name {
        "PEXPIRE" | "EXPIREAT" | "PEXPIREAT" => "EXPIRE",
        "HPEXPIRE" | "HEXPIREAT" | "HPEXPIREAT" => "HEXPIRE",
        "PTTL" | "EXPIRETIME" | "PEXPIRETIME" => "TTL",
        "HPTTL" | "HEXPIRETIME" | "HPEXPIRETIME" => "HTTL",
        "PSETEX" => "SETEX",
        "DECR" | "INCRBY" | "DECRBY" => "INCR",
        "LPUSH" => "RPUSH",
        "LPUSHX" => "RPUSHX",
        "LPOP" => "RPOP",
        _ => name,
    }
}

/// The mismatch at this one's step when the engine stands in for the servers, the target under
/// this profile.
fn modelled(
    oracle: Oracle,
    profile: Profile,
    scenario: &Scenario,
    like: &Mismatch,
) -> Option<Mismatch> {
    let comparison = Harness::modelled(oracle, profile).compare(scenario).ok()?;
    comparison.mismatches.into_iter().find(|found| found.step == like.step)
}

/// Whether the engine, standing in for the servers, gives the very same mismatch.
pub fn is_reproduced(
    oracle: Oracle,
    profile: Profile,
    scenario: &Scenario,
    mismatch: &Mismatch,
) -> bool {
    modelled(oracle, profile, scenario, mismatch)
        .is_some_and(|found| found.sides() == mismatch.sides())
}

fn causes(
    oracle: Oracle,
    profile: Profile,
    scenario: &Scenario,
    mismatch: &Mismatch,
) -> Vec<Behaviour> {
    // A misfit with the mismatch's spot, or with none.
    let misfit = |misses: bool| Misfit {
        spots: Vec::from_iter(misses.then(|| mismatch.spot())),
        steps: scenario.steps.len(),
        ..Misfit::default()
    };
    let unreproduced =
        |under: &Profiles| misfit(!is_reproduced(oracle, under.default, scenario, mismatch));
    let all = Behaviour::ALL.iter().copied();
    let suspects: Vec<_> = match oracle {
        Oracle::Engine(expected) => {
            let start = Fit { profiles: expected.into(), misfit: misfit(true) };
            let fitted = explain::closest(start, Switches::Current, unreproduced).profiles.default;
            return all.filter(|&one| fitted.has(one) != expected.has(one)).collect();
        }
        _ if !is_reproduced(oracle, profile, scenario, mismatch) => return Vec::new(),
        Oracle::Peer(peer) => all.filter(|&one| profile.has(one) != peer.has(one)).collect(),
        Oracle::Law(_) => {
            // One choice breaks a law as a defect does.
            let breaks =
                |one: Behaviour| one.is_defect() || one == Behaviour::RelativeTimeoutsPropagate;
            all.filter(|&one| breaks(one) && profile.has(one)).collect()
        }
    };
    let deciding: Vec<_> = explain::deciding(&profile.into(), suspects, unreproduced)
        .filter_map(|(one, misfit)| misfit.contains(mismatch.spot()).then_some(one))
        .collect();
    // One behaviour that removes the mismatch is a better name than several that only change it.
    let cures =
        |&one: &Behaviour| modelled(oracle, profile.toggled(one), scenario, mismatch).is_none();
    deciding.iter().copied().find(cures).map_or(deciding.clone(), |cure| vec![cure])
}
