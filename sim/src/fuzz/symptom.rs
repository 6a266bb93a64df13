//! What a difference looks like, with its keys, values and times left out.
//!
//! This is what must stay the same while a scenario shrinks. It is coarse enough to survive the
//! loss of every irrelevant step, and fine enough not to slip from one fault to another.

use std::fmt;

use ttlsim_engine::{Bytes, Event, Propagated, Reply};

use crate::judge::compare::{Difference, Value};
use crate::run::target::Aspect;
use crate::scenario::action::NodeId;
use crate::scenario::expect::{items, scalar_text};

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

impl Symptom {
    pub fn of_replies(subject: &'static str, expected: &Reply, actual: &Reply) -> Self {
        let is_cosmetic = match (items(expected), items(actual)) {
            (Some(wanted), Some(given)) if wanted.len() == given.len() => {
                let differing = wanted.into_iter().zip(given).filter(|(a, b)| a != b);
                match Self::gravest(differing.map(|(a, b)| Self::of_replies(subject, a, b))) {
                    Some(inner) => return inner,
                    None => true,
                }
            }
            _ => match (expected, actual) {
                (Reply::Error(_), Reply::Error(_)) => true,
                _ => scalar_text(expected).is_some_and(|text| Some(text) == scalar_text(actual)),
            },
        };
        let [expected, actual] = [expected, actual].map(|reply| shape(subject, reply));
        Self { subject, sign: Sign::Differs(Aspect::Reply), expected, actual, is_cosmetic }
    }

    /// The first that is more than cosmetic, or else the first.
    pub fn gravest(all: impl IntoIterator<Item = Self>) -> Option<Self> {
        all.into_iter().min_by_key(|symptom| symptom.is_cosmetic)
    }

    /// A difference in effects. One in replies needs [`of_replies`](Self::of_replies).
    pub fn of_effects(subject: &'static str, difference: &Difference) -> Self {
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

fn shape(subject: &str, reply: &Reply) -> String {
    match reply {
        Reply::Error(text) => {
            // What an error quotes, and all after it, is the command's own words.
            let text = String::from_utf8_lossy(text);
            let fixed = text.split(['\'', '`', '"']).next().unwrap_or_default().split_whitespace();
            let words: Vec<_> = fixed
                .filter(|word| !word.eq_ignore_ascii_case(subject) || subject == "EXPIRE")
                .take(8)
                .collect();
            format!("the error `{}`", words.join(" "))
        }
        Reply::Int(-2..=0) | Reply::Bool(_) => reply.to_string(),
        Reply::Status(text) if text.is("OK") || text.is("QUEUED") => text.to_string(),
        Reply::Status(_) => "a status".to_owned(),
        Reply::Int(_) => "a number".to_owned(),
        Reply::Bulk(_) => "a string".to_owned(),
        Reply::Double(_) => "a double".to_owned(),
        Reply::Nil => "nil".to_owned(),
        Reply::NilArray => "a nil array".to_owned(),
        Reply::Array(_) => "an array".to_owned(),
        Reply::Set(_) => "a set".to_owned(),
        Reply::Map(_) => "a map".to_owned(),
    }
}

/// A sentence without its full stop.
impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { subject, sign, expected, actual, .. } = self;
        let (verb, things) = match sign {
            Sign::Crash => return write!(f, "{subject} crashes {actual}"),
            Sign::Refusal => return write!(f, "{subject} fails on {actual}"),
            Sign::Hang => return write!(f, "{subject} hangs {actual}"),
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
            (false, true) => write!(f, "{subject} {verb} no {expected}"),
            (false, false) => write!(f, "{subject} {verb} {actual}, not {expected}"),
        }
    }
}
