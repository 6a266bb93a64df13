//! What a difference looks like, with its keys, values and times left out.
//!
//! This is what must stay the same while a scenario shrinks. It is coarse enough to survive the
//! loss of every irrelevant step, and fine enough not to slip from one fault to another.

use std::fmt;
use std::iter::repeat;

use ttlsim_engine::{Bytes, Event, Propagated, Reply, commands};

use super::coverage::name_of;
use super::runs::only_reads;
use crate::judge::compare::{Difference, Value, error_code};
use crate::run::target::Aspect;
use crate::scenario::Scenario;
use crate::scenario::action::NodeId;
use crate::scenario::expect::{items, scalar_text};
use crate::scenario::transaction;

/// Words that lead on to the rest of an error, and so do not end what is quoted of it.
const LEADING_WORDS: [&str; 8] = ["a", "an", "the", "in", "for", "of", "or", "against"];

/// A wrong time: by whether it is within a second, and then by whether it is too late.
const TIMES: [[&str; 2]; 2] = [
    ["a time over a second too low", "a time over a second too high"],
    ["a time up to a second too low", "a time up to a second too high"],
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Differs(Aspect),
    Crash,
    Hang,
    /// A node could not load its files, or could not follow its primary.
    Refusal,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symptom {
    /// The command or step. For one reply within `EXEC`'s, it is the command that was queued.
    pub subject: &'static str,
    pub sign: Sign,
    pub expected: String,
    pub actual: String,
    /// Whether the replies mean the same: two errors, or one value as two types.
    pub is_cosmetic: bool,
}

/// Stands for the reply to a command that is still blocked.
const UNANSWERED: &str = "(no reply)";

impl Symptom {
    /// Each way in which a step differs: one for each item of a reply, and one for other aspects.
    pub fn all_of(scenario: &Scenario, difference: &Difference) -> Vec<Self> {
        let Some(step) = scenario.steps.get(difference.spot.step) else { return Vec::new() };
        let subject = name_of(&step.action);
        let (Value::Reply(expected), Value::Reply(actual)) =
            (&difference.expected, &difference.actual)
        else {
            if let (Value::Events(expected), Value::Events(actual)) =
                (&difference.expected, &difference.actual)
            {
                let parts = Self::of_each_kind_of_event(subject, expected, actual);
                if !parts.is_empty() {
                    return parts;
                }
            }
            let differs = difference.expected != difference.actual;
            return Vec::from_iter(differs.then(|| Self::of_effects(subject, difference)));
        };
        let unanswered = Reply::Status(UNANSWERED.into());
        let [expected, actual] =
            [expected, actual].map(|side| side.as_ref().unwrap_or(&unanswered));
        let mut all = Vec::new();
        match (expected, actual) {
            (Reply::Array(expected), Reply::Array(actual))
                if subject == "EXEC" && expected.len() == actual.len() =>
            {
                let queued = transaction::queued_for_last(&scenario.steps[..=difference.spot.step]);
                let names = queued.iter().map(|step| name_of(&step.action));
                for (name, (a, b)) in names.chain(repeat(subject)).zip(expected.iter().zip(actual))
                {
                    Self::collect(name, a, b, &mut all);
                }
            }
            _ => Self::collect(subject, expected, actual, &mut all),
        }
        all
    }

    /// The events of reclaiming have causes of their own, apart from those of the command.
    fn of_each_kind_of_event(
        subject: &'static str,
        expected: &[(NodeId, Event)],
        actual: &[(NodeId, Event)],
    ) -> Vec<Self> {
        let part = |of_reclaiming: bool| {
            let [a, b] = [expected, actual].map(|side| {
                let is = |at: usize, name| side.get(at).is_some_and(|one| one.1.name.is(name));
                // A hash is deleted with its last field.
                let reclaims = |at: usize| {
                    is(at, "expired")
                        || is(at, "hexpired")
                        || (is(at, "del") && is(at.wrapping_sub(1), "hexpired"))
                };
                let places = (0..side.len()).filter(|&at| reclaims(at) == of_reclaiming);
                Vec::from_iter(places.map(|at| side[at].clone()))
            });
            (a != b).then(|| Self::of_events(subject, &a, &b))
        };
        [false, true].into_iter().filter_map(part).collect()
    }

    fn collect(subject: &'static str, expected: &Reply, actual: &Reply, all: &mut Vec<Self>) {
        let is_cosmetic = match (items(expected), items(actual)) {
            _ if expected == actual => return,
            (Some(wanted), Some(given)) if wanted.len() == given.len() => {
                wanted.into_iter().zip(given).for_each(|(a, b)| Self::collect(subject, a, b, all));
                if type_of(expected) == type_of(actual) {
                    return;
                }
                true
            }
            _ => match (expected, actual) {
                (Reply::Error(_), Reply::Error(_))
                | (Reply::Nil | Reply::NilArray, Reply::Nil | Reply::NilArray) => true,
                _ => scalar_text(expected).is_some_and(|text| Some(text) == scalar_text(actual)),
            },
        };
        let is_time =
            commands::find(subject.as_bytes()).and_then(|command| command.reply_unit?.millis());
        let [expected, actual] = match (expected, actual, is_time) {
            _ if is_cosmetic => [expected, actual].map(type_of),
            (&Reply::Int(due @ 0..), &Reply::Int(given @ 0..), Some(unit)) => {
                let is_near = due.abs_diff(given) <= 1000 / unit.unsigned_abs();
                [String::new(), TIMES[usize::from(is_near)][usize::from(given > due)].to_owned()]
            }
            _ => [expected, actual].map(|reply| shape(subject, reply)),
        };
        let symptom =
            Self { subject, sign: Sign::Differs(Aspect::Reply), expected, actual, is_cosmetic };
        if !all.contains(&symptom) {
            all.push(symptom);
        }
    }

    /// Whether it is a time that is out by no more than a second.
    pub fn is_rounding(&self) -> bool {
        TIMES[1].contains(&self.actual.as_str())
    }

    /// The first that is more than cosmetic, or else the first.
    pub fn gravest(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().min_by_key(|symptom| symptom.is_cosmetic)
    }

    fn of_effects(subject: &'static str, difference: &Difference) -> Self {
        match (&difference.expected, &difference.actual) {
            (Value::Events(a), Value::Events(b)) => Self::of_events(subject, a, b),
            (Value::Propagated(a), Value::Propagated(b)) => Self::of_streams(subject, a, b),
            (a, b) => {
                let [a, b] = [a, b].map(|side| vec!["a message".to_owned(); side.items().len()]);
                Self::of_lists(subject, difference.spot.aspect, a, b)
            }
        }
    }

    pub fn of_events(
        subject: &'static str,
        expected: &[(NodeId, Event)],
        actual: &[(NodeId, Event)],
    ) -> Self {
        let names = |events: &[(NodeId, Event)]| {
            events.iter().map(|(_, event)| event.name.to_string()).collect()
        };
        Self::of_lists(subject, Aspect::Events, names(expected), names(actual))
    }

    fn of_streams(
        subject: &'static str,
        expected: &[(NodeId, Propagated)],
        actual: &[(NodeId, Propagated)],
    ) -> Self {
        let keywords = |(_, command): &(NodeId, Propagated)| {
            let is_keyword =
                |word: &&Bytes| word.len() > 1 && word.iter().all(u8::is_ascii_alphabetic);
            let words = command
                .args
                .iter()
                .filter(is_keyword)
                .map(|word| word.to_string().to_ascii_uppercase());
            words.collect::<Vec<_>>()
        };
        let [expected, actual] =
            [expected, actual].map(|stream| stream.iter().flat_map(keywords).collect());
        Self::of_lists(subject, Aspect::Propagated, expected, actual)
    }

    /// Keeps the words that only one side has.
    fn of_lists(
        subject: &'static str,
        aspect: Aspect,
        mut expected: Vec<String>,
        mut actual: Vec<String>,
    ) -> Self {
        expected.retain(|word| {
            actual.iter().position(|other| other == word).map(|at| actual.remove(at)).is_none()
        });
        let [expected, actual] = [expected, actual].map(|mut words| {
            words.sort();
            words.dedup();
            words.join(" ")
        });
        Self { subject, sign: Sign::Differs(aspect), expected, actual, is_cosmetic: false }
    }

    /// Whether a smaller scenario that shows `other` still shows this. What differs in a
    /// transaction's effects may turn out to be the doing of one command.
    pub fn persists_as(&self, other: &Self) -> bool {
        (self.subject == other.subject || self.subject == "EXEC")
            && (self.sign, &self.expected, &self.actual)
                == (other.sign, &other.expected, &other.actual)
    }

    pub fn is_halt(&self) -> bool {
        matches!(self.sign, Sign::Crash | Sign::Hang | Sign::Refusal)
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
            commands::find(&crate::scenario::wrapper::unwrapped(&call.args)[0])
                .is_some_and(|command| command.writes)
                && key.is_none_or(|key| call.args[1..].contains(key))
        })
    });
    writer.map(name_of)
}

pub fn shape(subject: &str, reply: &Reply) -> String {
    match reply {
        Reply::Error(text) => {
            // What an error quotes, and all after it, is the command's own words.
            let text = String::from_utf8_lossy(text);
            let text = without_script_place(&text);
            let fixed = text.split(['\'', '`', '"']).next().unwrap_or_default().split_whitespace();
            let mut words: Vec<_> = fixed
                .filter(|word| !word.eq_ignore_ascii_case(subject) || subject == "EXPIRE")
                .take(6)
                .collect();
            while words.pop_if(|word| LEADING_WORDS.contains(word)).is_some() {}
            format!("the error `{}`", words.join(" "))
        }
        Reply::Int(-2..=0) | Reply::Bool(_) => reply.to_string(),
        Reply::Status(text) if text.is("OK") || text.is("QUEUED") => text.to_string(),
        Reply::NilArray => type_of(&Reply::Nil),
        _ => type_of(reply),
    }
}

/// An error without the words that say which script it arose in, since those differ for each script.
fn without_script_place(error: &str) -> &str {
    match error.split_once("): @").filter(|(start, _)| start.contains("(call to f_")) {
        Some((_, rest)) => rest.split_once(": ").map_or(rest, |(_, message)| message),
        None => error.rsplit_once(" script: ").map_or(error, |(message, _)| message),
    }
}

/// The type of a reply, which for an error includes its code.
fn type_of(reply: &Reply) -> String {
    let name = match reply {
        Reply::Error(text) => {
            let code = error_code(text);
            let is_code = !code.is_empty() && code.iter().all(u8::is_ascii_uppercase);
            return if is_code {
                format!("the error `{code}`")
            } else {
                "an error with no code".into()
            };
        }
        Reply::Status(text) if text.is(UNANSWERED) => "nothing",
        Reply::Status(_) => "a simple string",
        Reply::Int(_) => "a number",
        Reply::Bool(_) => "a boolean",
        Reply::Bulk(_) => "a bulk string",
        Reply::Double(_) => "a double",
        Reply::Nil => "nil",
        Reply::NilArray => "a nil array",
        Reply::Array(_) => "an array",
        Reply::Set(_) => "a set",
        Reply::Map(_) => "a map",
    };
    name.to_owned()
}

/// A sentence without its full stop.
impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, sign, expected, actual, .. } = self;
        let (verb, things) = match sign {
            Sign::Crash => return write!(f, "{subject} crashes {actual}"),
            Sign::Refusal => return write!(f, "{subject} fails on {actual}"),
            Sign::Hang => return write!(f, "{subject} hangs {actual}"),
            Sign::Differs(Aspect::Reply) if expected.is_empty() => {
                return write!(f, "{subject} answers with {actual}");
            }
            Sign::Differs(Aspect::Reply) if expected == actual && self.is_cosmetic => {
                return write!(f, "{subject} words {actual} otherwise");
            }
            Sign::Differs(Aspect::Reply) if expected == actual => {
                return write!(f, "{subject} answers with {actual} that differs");
            }
            Sign::Differs(Aspect::Reply) => {
                return write!(f, "{subject} answers with {actual}, not {expected}");
            }
            Sign::Differs(Aspect::Pushes) => ("pushes", "messages"),
            Sign::Differs(Aspect::Events) => ("raises", "events"),
            Sign::Differs(Aspect::Propagated) => ("propagates", "commands"),
        };
        match (expected.is_empty(), actual.is_empty()) {
            (true, true) => {
                write!(f, "{subject} {verb} {things} that differ in order or arguments")
            }
            (true, false) => write!(f, "{subject} also {verb} {actual}"),
            (false, true) => write!(f, "{subject} {verb} no {}", expected.trim_start_matches("a ")),
            (false, false) => write!(f, "{subject} {verb} {actual}, not {expected}"),
        }
    }
}
