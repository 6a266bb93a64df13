//! A cause: its class, the name that files store, and its sentence.

use std::fmt;

use ttlsim_engine::{Reply, commands};

use super::blame::{self, Damage};
use super::{Shown, control};
use crate::fuzz::symptom::{self, Sign};
use crate::judge::compare::Spot;
use crate::judge::played::verb;
use crate::run::target::Aspect;
use crate::run::transcript::Transcript;
use crate::scenario::Choice;
use crate::scenario::wrapper::is_wrapper;
use crate::suite::Case;

/// What a difference means to a client, the gravest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Class {
    /// The server died or hung.
    Crash,
    /// A reply is wrong, and only when a timeout is involved.
    Expiry,
    /// Only events, pushes or propagation differ.
    Effects,
    /// A reply is wrong with no timeout involved.
    Unrelated,
    /// Only an error's wording or a reply's type differs.
    Form,
}

impl Choice for Class {
    const WORDS: &[(&str, Self)] = &[
        ("crash", Self::Crash),
        ("expiry", Self::Expiry),
        ("effects", Self::Effects),
        ("unrelated", Self::Unrelated),
        ("form", Self::Form),
    ];
}

impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

#[derive(Clone, Debug)]
pub struct Cause {
    /// As in `expiry/LPUSH/clears-timeout`. Files of known differences store it, so a change to how
    /// it is made is a change of their format.
    pub id: String,
    pub class: Class,
    /// One sentence, without its full stop.
    pub summary: String,
    /// The command that the sentence starts with, if it does. Others may complete it in the same way.
    pub command: Option<&'static str>,
    /// Absent where only the case's own checks or snapshot show it, so that it cannot be shrunk.
    pub shown: Option<Shown>,
    /// The step of `shown` that left the wrong data behind, if an earlier step is to blame.
    pub culprit: Option<usize>,
}

/// The subject of a crash that comes when the server is emptied after the last step.
pub(super) const CLEANUP: &str = "cleanup";

/// Events and commands that any step may bring about in reclaiming a dead key.
const OF_RECLAIMING: [&str; 7] = ["expired", "hexpired", "MULTI", "EXEC", "DEL", "UNLINK", "HDEL"];

impl Cause {
    fn new(class: Class, parts: &[&str], summary: String, shown: Option<Shown>) -> Self {
        let parts = parts.iter().filter(|part| !part.is_empty());
        let id = parts.fold(class.to_string(), |id, part| format!("{id}/{part}"));
        let first = summary.split(' ').next().unwrap_or_default();
        let command =
            commands::find(first.as_bytes()).map(|one| one.name).filter(|name| *name == first);
        Self { id, class, summary, command, shown, culprit: None }
    }

    pub(super) fn of_halt(shown: Shown) -> Self {
        let step = match shown.mismatch.symptom.subject {
            CLEANUP => CLEANUP.to_owned(),
            _ => verb(&shown.scenario, shown.mismatch.step),
        };
        let what = if shown.mismatch.symptom.sign == Sign::Hang { "hangs" } else { "crashes" };
        Self::new(Class::Crash, &[&step, what], format!("The server {what} at {step}"), Some(shown))
    }

    pub(super) fn of_wording() -> Self {
        Self::new(Class::Form, &["error-wording"], "Errors are worded otherwise".into(), None)
    }

    /// The command is no part of such a cause, since the value means the same wherever it shows.
    pub(super) fn of_form(shown: Shown) -> Self {
        let symptom::Symptom { expected, actual, .. } = &shown.mismatch.symptom;
        if expected == actual {
            return Self { shown: Some(shown), ..Self::of_wording() };
        }
        let summary = format!("A reply is {actual} where {expected} is due");
        Self::new(Class::Form, &[&slug(&format!("{actual} not {expected}"))], summary, Some(shown))
    }

    pub(super) fn of_damage(class: Class, damage: &Damage, shown: Shown) -> Self {
        let place = if damage.is_on_replica { "on-replica" } else { "" };
        let parts = [damage.culprit, &damage.name(), place];
        let culprit = shown.mismatch.step.checked_sub(1);
        Self { culprit, ..Self::new(class, &parts, damage.to_string(), Some(shown)) }
    }

    /// The cause is the command that takes time, whichever later step shows the wrong data.
    pub(super) fn of_time_inside(shown: Shown) -> Option<Self> {
        let (timed, spot) = (shown.scenario.timed_step()?, shown.mismatch.spot());
        let (class, part, harm) = match spot.aspect {
            Aspect::Reply if spot.step == timed => (Class::Expiry, "reply", "answers wrongly"),
            Aspect::Reply => (Class::Expiry, "data", "leaves wrong data"),
            _ => (Class::Effects, "effects", "has wrong effects"),
        };
        let command = verb(&shown.scenario, timed);
        let summary = format!("{command} {harm} if time passes inside it");
        Some(Self::new(class, &[&command, "time-inside", part], summary, Some(shown)))
    }

    /// `writer` is the last write before a read, where nothing has shown whether the data is right.
    pub(super) fn of_symptom(class: Class, writer: Option<&str>, shown: Shown) -> Self {
        let symptom = &shown.mismatch.symptom;
        let (expected, actual) = (symptom.expected.as_str(), symptom.actual.as_str());
        let words = || expected.split_whitespace().chain(actual.split_whitespace());
        let is_of_any_step = words().any(|word| word != "del")
            && words().all(|word| word == "del" || OF_RECLAIMING.contains(&word));
        let (subject, mut summary) = match symptom.sign {
            Sign::Differs(Aspect::Events | Aspect::Propagated)
                if is_of_any_step && control::meets_dead(&shown.scenario) =>
            {
                (
                    "reclaiming",
                    symptom::Symptom { subject: "Reclaiming", ..symptom.clone() }.to_string(),
                )
            }
            _ => (symptom.subject, symptom.to_string()),
        };
        let aspect = match shown.mismatch.spot().aspect {
            Aspect::Reply => String::new(),
            aspect => slug(aspect.name()),
        };
        let refuses = shown.mismatch.sides().map(|side| blame::is_error(&side));
        let contrast = match (expected, actual) {
            // What a command answers when it goes ahead says nothing of why it did.
            _ if refuses == [true, false] => {
                summary = format!("{subject} accepts what it should refuse with {expected}");
                format!("accepts {expected}")
            }
            _ if refuses == [false, true] => {
                summary = format!("{subject} refuses a valid call with {actual}");
                format!("refuses {actual}")
            }
            ("", "") => "differ".to_owned(),
            ("", _) => actual.to_owned(),
            (_, "") => format!("no {expected}"),
            _ if expected == actual => format!("{actual} that differs"),
            _ => format!("{actual} not {expected}"),
        };
        let after = writer.filter(|_| !symptom.is_rounding()).map(|writer| {
            summary += &format!(", after {writer}");
            format!("after-{writer}")
        });
        let node = shown.scenario.steps[shown.mismatch.step].action.node().unwrap_or_default();
        let place = if node.index() > 0 { "on-replica" } else { "" };
        summary += if place.is_empty() { "" } else { ", on a replica" };
        // Shrinking has taken the command out of its script, unless the difference needs the script.
        let call = shown.scenario.steps[shown.mismatch.step].action.call();
        let script = if call.is_some_and(|it| is_wrapper(&it.args)) { "in-script" } else { "" };
        summary += if script.is_empty() { "" } else { ", in a script" };
        let parts = [subject, &aspect, &slug(&contrast), &after.unwrap_or_default(), place, script];
        Self::new(class, &parts, summary, Some(shown))
    }

    /// Names the failures that only this case shows. With no oracle there is no control experiment, so any
    /// timeout so far counts as involved.
    pub(super) fn of_case(case: &Case, transcript: &Transcript) -> impl Fn(Spot) -> Self {
        let first = control::first_about_time(&case.scenario);
        move |spot| {
            Self::of_spot(case, transcript, spot, first.is_some_and(|first| first <= spot.step))
        }
    }

    fn of_spot(case: &Case, transcript: &Transcript, spot: Spot, involves_time: bool) -> Self {
        let step = verb(&case.scenario, spot.step);
        let class = match spot.aspect {
            Aspect::Reply if involves_time => Class::Expiry,
            Aspect::Reply => Class::Unrelated,
            _ => Class::Effects,
        };
        let reply = transcript.entries.get(spot.step).and_then(|entry| entry.seen.reply.as_ref());
        let (what, summary) = match reply.filter(|_| spot.aspect == Aspect::Reply) {
            Some(reply) => {
                let shape = symptom::shape(&step, reply);
                let wrong = if matches!(reply, Reply::Error(_)) { "" } else { "wrongly, " };
                (slug(&shape), format!("{step} answers {wrong}with {shape}"))
            }
            None => {
                (slug(spot.aspect.name()), format!("{step} has the wrong {}", spot.aspect.name()))
            }
        };
        let id = case.id();
        Self::new(class, &["in", &id, &step, &what], format!("In {id}, {summary}"), None)
    }
}

/// Words as part of an id. Articles and punctuation are left out, and a minus sign is spelled.
fn slug(words: &str) -> String {
    let words = words.replace(" -", " minus ");
    let words = words.strip_prefix('-').map_or(words.clone(), |rest| format!("minus {rest}"));
    let words = words.split(|c: char| !c.is_ascii_alphanumeric());
    Vec::from_iter(words.filter(|word| !["", "a", "an", "the"].contains(word))).join("-")
}
