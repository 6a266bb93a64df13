//! Finding the earlier step that left the wrong data behind.
//!
//! One wrong write shows in every later read. So each key is read after each step of the shrunk
//! scenario. Where the server's data first parts from the engine's, the engine is given the same
//! damage. Only if it then answers the last step as the server did is the damage to blame; otherwise
//! a known cause could hide a new one that merely comes after it.

use std::fmt;

use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_engine::{Bytes, Reply};

use super::{Diagnosis, Shown, control};
use crate::fuzz::coverage::name_of;
use crate::fuzz::generate::guide::Guide;
use crate::fuzz::generate::repertoire::{TYPES, field_ttl};
use crate::fuzz::oracle::Mismatch;
use crate::fuzz::runs::only_reads;
use crate::fuzz::shrink::distinct_words;
use crate::fuzz::symptom::Symptom;
use crate::judge::compare::{Difference, Spot, Value};
use crate::model;
use crate::run::target::Aspect;
use crate::scenario::action::{Action, Call, Change, Client, NodeId};
use crate::scenario::{Scenario, Step};

/// A scenario that stays longer than this depends on its size, and no one step is to blame.
const MAX_STEPS: usize = 24;

pub enum Blame {
    /// The step that did the damage also answered wrongly, and is named for that.
    Reply(Shown),
    Damage(Damage, Shown),
}

/// What a step did to a key or a field that it should not have.
pub struct Damage {
    pub culprit: &'static str,
    pub is_on_replica: bool,
    is_to_field: bool,
    harm: Harm,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Harm {
    Removes,
    /// It is gone in the millisecond of its deadline, in which it should still be alive.
    RemovesWhenDue,
    Keeps,
    /// `EXISTS` finds it gone, and `PTTL` does not.
    KeepsTimeout,
    ClearsTimeout,
    AddsTimeout,
    /// By more than a second, or not.
    Early(bool),
    Late(bool),
    WrongValue,
}

impl Harm {
    /// From what `PTTL` should say, and what it says.
    fn of(expected: i64, actual: i64) -> Self {
        match (expected, actual) {
            (0, -2) => Self::RemovesWhenDue,
            (_, -2) => Self::Removes,
            (-2, _) => Self::Keeps,
            (_, -1) => Self::ClearsTimeout,
            (-1, _) => Self::AddsTimeout,
            _ if actual < expected => Self::Early(expected.abs_diff(actual) > 1000),
            _ => Self::Late(expected.abs_diff(actual) > 1000),
        }
    }

    /// Its part of an id and of a sentence. `@` stands for `key` or `field`.
    fn words(self) -> [&'static str; 2] {
        match self {
            Self::Removes => ["removes-@", "removes a @ that should stay"],
            Self::RemovesWhenDue => ["removes-due-@", "removes a @ in its last millisecond"],
            Self::Keeps => ["keeps-@", "leaves a @ that should be gone"],
            Self::KeepsTimeout => {
                ["keeps-@-for-PTTL", "leaves a @ that is gone for EXISTS but not for PTTL"]
            }
            Self::ClearsTimeout => ["@-has-no-timeout", "leaves a @ without its timeout"],
            Self::AddsTimeout => ["@-has-timeout", "leaves a timeout on a @ that should have none"],
            Self::Early(false) => {
                ["@-deadline-early", "leaves a @'s deadline early, by up to a second"]
            }
            Self::Late(false) => {
                ["@-deadline-late", "leaves a @'s deadline late, by up to a second"]
            }
            Self::Early(true) => {
                ["@-deadline-far-early", "leaves a @'s deadline over a second early"]
            }
            Self::Late(true) => ["@-deadline-far-late", "leaves a @'s deadline over a second late"],
            Self::WrongValue => ["wrong-value", "leaves the wrong value"],
        }
    }
}

impl Damage {
    fn words(&self) -> [String; 2] {
        self.harm
            .words()
            .map(|text| text.replace('@', if self.is_to_field { "field" } else { "key" }))
    }

    pub fn name(&self) -> String {
        let [name, _] = self.words();
        name
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let culprit = match self.culprit {
            "advance" => "The passing of time",
            "jump" => "A jump of the clock",
            key if key == Change::Start.key() => "A restart",
            key if key == Change::Promote.key() => "A promotion",
            key if key == Change::Release.key() => "Catching up",
            key if key == Change::Follow(NodeId::PRIMARY).key() => "Following a primary",
            command => command,
        };
        let place = if self.is_on_replica { ", on a replica" } else { "" };
        write!(f, "{culprit} {}{place}", self.words()[1])
    }
}

/// What a probe reads.
enum Subject<'s> {
    Existence(&'s Bytes),
    Key(&'s Bytes),
    Field(&'s Bytes, &'s Bytes),
    Value(&'s Bytes),
}

/// `is_minimal` says that the difference needs every step of the scenario.
pub fn find(diagnosis: &mut Diagnosis, shown: &Shown, is_minimal: bool) -> Option<Blame> {
    let scenario = &shown.scenario;
    // A step that is needed, and that only one side carried out, is the cause of what follows.
    if is_minimal && scenario.steps.len() > 1 {
        let mut seen = (diagnosis.trial)(scenario).into_iter();
        let refused = seen.find(|one| one.step < shown.mismatch.step && is_refused_by_one(one));
        if let Some(refused) = refused {
            return Some(Blame::Reply(Shown::new(scenario, refused)));
        }
    }
    let last = scenario.steps.len().checked_sub(1).filter(|&last| last < MAX_STEPS)?;
    let node = scenario.steps[last].action.node().unwrap_or_default();
    let client = scenario.steps[last].action.call().map(|call| call.client.clone());
    let client = client.unwrap_or_default();
    let (keys, fields) = (distinct_words(scenario, Arg::Key), distinct_words(scenario, Arg::Field));
    let mut guide = Guide::new(diagnosis.profile, scenario).ok()?;
    for culprit in 0..last {
        guide.step(&scenario.steps[culprit]).ok()?;
        if !guide.topology().node(node).running || guide.in_transaction(node, &client) {
            continue;
        }
        let mut probes = Vec::new();
        for &key in &keys {
            probes.push((Subject::Existence(key), vec!["EXISTS".into(), key.clone()]));
            probes.push((Subject::Key(key), vec!["PTTL".into(), key.clone()]));
            let db = guide.selected(node, &client);
            let Some(entry) = guide.entries(node).find(|one| one.db == db && one.key == key) else {
                continue;
            };
            let of = TYPES.iter().find(|of| of.name == entry.value.type_name());
            let has_volatile = scenario.calls().any(times_fields);
            let named = fields.iter().filter(|_| has_volatile && entry.value.type_name() == "hash");
            probes.extend(named.map(|&field| (Subject::Field(key, field), field_ttl(key, field))));
            probes.extend(of.map(|of| (Subject::Value(key), of.read(key))));
        }
        let mut probing = scenario.up_to(culprit + 1).into_owned();
        probing.steps.extend(probes.iter().map(|(_, args)| call(node, &client, args.clone())));
        let mut seen = (diagnosis.trial)(&probing);
        seen.retain(|one| one.spot().aspect == Aspect::Reply && !one.symptom.is_cosmetic);
        // `PTTL` tells more than `EXISTS`, and both more than a value that is missing.
        let mut probed =
            Vec::from_iter(seen.iter().filter(|one| one.step > culprit && !one.symptom.is_halt()));
        probed.sort_by_key(|one| {
            (!one.symptom.subject.ends_with("PTTL"), one.symptom.subject != "EXISTS")
        });
        for mismatch in probed {
            let (subject, args) = &probes[mismatch.step - culprit - 1];
            let Some(harm) = explains(diagnosis, shown, culprit, subject, mismatch) else {
                continue;
            };
            if let Some(own) = seen.iter().find(|one| one.step == culprit) {
                return Some(Blame::Reply(Shown::new(scenario, own.clone())));
            }
            let exists = seen.iter().any(|one| one.step + 1 == mismatch.step);
            let is_ghost = harm == Harm::Keeps && matches!(subject, Subject::Key(_)) && !exists;
            let harm = if is_ghost { Harm::KeepsTimeout } else { harm };
            let mut steps = scenario.up_to(culprit + 1).into_owned();
            steps.steps.push(call(node, &client, args.clone()));
            let witness = Shown::new(&steps, Mismatch { step: culprit + 1, ..mismatch.clone() });
            let damage = Damage {
                culprit: name_of(&scenario.steps[culprit].action),
                is_on_replica: node != NodeId::PRIMARY,
                is_to_field: matches!(subject, Subject::Field(..)),
                harm,
            };
            return Some(Blame::Damage(damage, witness));
        }
    }
    None
}

fn is_refused_by_one(mismatch: &Mismatch) -> bool {
    let [expected, actual] = mismatch.sides().map(|side| is_error(&side));
    expected != actual
}

pub fn is_error(side: &Option<Value>) -> bool {
    matches!(side, Some(Value::Reply(Some(Reply::Error(_)))))
}

fn times_fields(call: &Call) -> bool {
    commands::is(&call.args[0], Flags::EXPIRES_FIELDS)
}

fn call(node: NodeId, client: &Client, args: Vec<Bytes>) -> Step {
    Action::Call(Call { node, client: client.clone(), args, takes: None }).into()
}

/// The harm that a probe shows after the step `culprit`, if it accounts for the shown difference.
fn explains(
    diagnosis: &Diagnosis,
    shown: &Shown,
    culprit: usize,
    subject: &Subject,
    probed: &Mismatch,
) -> Option<Harm> {
    let last = shown.scenario.steps.last()?.action.call();
    let (key, field) = match *subject {
        Subject::Existence(key) | Subject::Key(key) => (key, None),
        Subject::Field(key, field) => (key, Some(field)),
        // A value cannot be copied into the engine, so it accounts only for a step that returns it.
        Subject::Value(key) => {
            let reader = shown.mismatch.symptom.subject;
            let is_of_life = reader == "EXISTS" || control::is_timely(reader);
            let reads_it = last?.args.contains(key) && only_reads(reader) && !is_of_life;
            let shows_it = reads_it || probed.sides() == shown.mismatch.sides();
            let was_written = shown.scenario.steps[culprit].action.call().is_some();
            let is_value = !probed.sides().iter().any(is_error);
            return (shows_it && was_written && is_value).then_some(Harm::WrongValue);
        }
    };
    let [expected, actual] = probed.sides().map(|side| match side? {
        Value::Reply(Some(Reply::Int(left))) => Some(left),
        Value::Reply(Some(Reply::Array(one))) if let [Reply::Int(left)] = one[..] => Some(left),
        _ => None,
    });
    let as_pttl =
        |number| if matches!(subject, Subject::Existence(_)) { number - 2 } else { number };
    let (expected, actual) = (as_pttl(expected?), as_pttl(actual?));
    // Nothing needs explaining if the last step asks what the probe does, and gets its answer.
    if shown.mismatch.symptom.subject == probed.symptom.subject
        && last.is_some_and(|call| call.args.contains(key))
        && shown.mismatch.sides() == probed.sides()
    {
        return Some(Harm::of(expected, actual));
    }
    let client = last.map(|call| call.client.clone()).unwrap_or_default();
    let command = |name: &str, time: Option<i64>| {
        let prefix = if field.is_some() { "H" } else { "" };
        let mut args: Vec<Bytes> = vec![format!("{prefix}{name}").into(), key.clone()];
        args.extend(time.map(Bytes::from));
        args.extend(
            field.into_iter().flat_map(|field| ["FIELDS".into(), "1".into(), field.clone()]),
        );
        call(NodeId::PRIMARY, &client, args)
    };
    let after = match actual {
        -1 => command("PERSIST", None),
        // No command can leave a key with no time to live and still alive.
        0 => command("PEXPIRE", Some(1)),
        left => command("PEXPIRE", Some(left)),
    };
    let step = shown.scenario.steps[culprit].clone();
    let damages = match expected {
        // A key that should be gone either outlived its timeout or was spared by the step.
        -2 => vec![vec![command("PERSIST", None), step, after.clone()], vec![after]],
        _ => vec![vec![step, after]],
    };
    let is_like_the_server = |steps: Vec<Step>| {
        let mut damaged = shown.scenario.clone();
        damaged.steps.splice(culprit..=culprit, steps);
        ends_as_the_server_did(diagnosis, &damaged, &shown.mismatch)
    };
    damages.into_iter().any(is_like_the_server).then(|| Harm::of(expected, actual))
}

fn ends_as_the_server_did(diagnosis: &Diagnosis, damaged: &Scenario, mismatch: &Mismatch) -> bool {
    let run = model::predict(damaged, &diagnosis.profile.into()).transcript;
    let (step, [_, actual]) = (damaged.steps.len() - 1, mismatch.sides());
    let (Some(entry), Some(actual)) = (run.entries.get(step), actual) else { return false };
    let spot = Spot { step, ..mismatch.spot() };
    let difference = Difference { spot, expected: Value::of(&entry.seen, spot.aspect), actual };
    // Another fault of the last step's own is diagnosed where it shows alone.
    let symptoms = Symptom::all_of(damaged, &difference);
    symptoms
        .iter()
        .all(|one| one.is_cosmetic || (one.is_rounding() && !mismatch.symptom.is_rounding()))
}
