//! The ways in which a scenario can be made shorter or plainer.

use std::ops::Range;

use ttlsim_engine::commands::{self, Arg};
use ttlsim_engine::{Bytes, Span};

use super::clock::{is_absolute, unit};
use super::limits::{is_administrative, number};
use super::mix::{FIELDS, KEYS};
use super::repertoire::{HASH, STRING, TYPES};
use crate::action::{Action, Call, Client, NodeId};
use crate::scenario::{Scenario, Setup, Step};

/// The passes with the most to gain come first.
pub const PASSES: &[fn(&Scenario) -> Vec<Edit>] = &[
    whole_keys,
    runs::<128>,
    runs::<64>,
    runs::<32>,
    runs::<16>,
    runs::<8>,
    runs::<4>,
    runs::<2>,
    runs::<1>,
    setups,
    clock_steps,
    pairs,
    single_steps,
    names,
];

/// Beyond this length, trying every two steps costs more than it finds.
const MAX_FOR_PAIRS: usize = 14;

/// In milliseconds, the plainest first.
const PLAIN_SPANS: [i64; 8] = [1000, 2000, 10_000, 100, 200, 1, 2, 1001];

pub enum Edit {
    Remove(Vec<usize>),
    /// Removes the commands among these steps, and joins their clock steps, so that what follows
    /// happens at the same time as before.
    Collapse(Range<usize>),
    /// Removes a clock step, and moves the absolute times after it back with the clock.
    Rewind(usize, Span),
    Replace(usize, Action),
    Setup(Setup),
    /// Gives a key or a field another name throughout.
    Rename(Arg, Bytes, Bytes),
}

impl Edit {
    pub fn apply(&self, scenario: &Scenario) -> Scenario {
        let mut edited = scenario.clone();
        match self {
            Self::Remove(places) => {
                let mut place = 0..;
                edited.steps.retain(|_| !place.next().is_some_and(|place| places.contains(&place)));
            }
            Self::Collapse(run) => {
                _ = edited.steps.splice(run.clone(), net_time(&scenario.steps[run.clone()]))
            }
            Self::Replace(place, action) => edited.steps[*place].action = action.clone(),
            Self::Rewind(place, by) => {
                edited.steps.remove(*place);
                shift_absolute_times(&mut edited.steps[*place..], -*by);
            }
            Self::Setup(setup) => {
                edited.setup = setup.clone();
                shift_absolute_times(&mut edited.steps, setup.clock - scenario.setup.clock);
            }
            Self::Rename(of, old, new) => {
                rewrite(&mut edited.steps, |role, word| {
                    (role == *of && word == old).then(|| new.clone())
                });
            }
        }
        edited
    }
}

fn roles(call: &Call) -> Vec<Option<Arg>> {
    commands::find(&call.args[0])
        .map_or(vec![None; call.args.len()], |found| found.roles(&call.args))
}

fn words_in(step: &Step, role: Arg) -> Vec<&Bytes> {
    let words = step.action.call().into_iter().flat_map(|call| call.args.iter().zip(roles(call)));
    words.filter(|(_, of)| *of == Some(role)).map(|(word, _)| word).collect()
}

pub fn distinct_words(scenario: &Scenario, role: Arg) -> Vec<&Bytes> {
    let mut all: Vec<_> = scenario.steps.iter().flat_map(|step| words_in(step, role)).collect();
    all.sort();
    all.dedup();
    all
}

fn rewrite(steps: &mut [Step], change: impl Fn(Arg, &Bytes) -> Option<Bytes>) {
    for step in steps {
        let Action::Call(call) = &mut step.action else { continue };
        for (role, word) in roles(call).into_iter().zip(&mut call.args) {
            if let Some(changed) = role.and_then(|role| change(role, word)) {
                *word = changed;
            }
        }
    }
}

fn shift_absolute_times(steps: &mut [Step], by: Span) {
    rewrite(steps, |role, word| {
        let time = number(word).filter(|_| is_absolute(role) && by != Span::ZERO)?;
        let shifted = time.checked_add(by.as_millis() / unit(role))?;
        // A time such as 1 stands for the distant past, and stays there.
        (time > 1 && shifted > 1).then(|| shifted.into())
    });
}

/// At most one `jump` and one `advance`, which move the clocks as far as these steps do.
fn net_time(steps: &[Step]) -> Vec<Step> {
    let (mut jumped, mut advanced) = (Span::ZERO, Span::ZERO);
    for step in steps {
        match step.action {
            Action::Advance(span) => advanced += span,
            Action::Jump { node: None, by } => jumped += by,
            _ => {}
        }
    }
    let jump = (jumped != Span::ZERO).then_some(Action::Jump { node: None, by: jumped });
    let advance = (advanced != Span::ZERO).then_some(Action::Advance(advanced));
    jump.into_iter().chain(advance).map(Step::from).collect()
}

/// All but the last step; else every command that names a key, key by key, and all that only read.
fn whole_keys(scenario: &Scenario) -> Vec<Edit> {
    let but_last = || scenario.steps.iter().enumerate().rev().skip(1);
    let all = |doomed: &dyn Fn(&Step) -> bool| {
        Edit::Remove(but_last().filter(|(_, step)| doomed(step)).map(|(place, _)| place).collect())
    };
    let reads = |step: &Step| {
        let command = step.action.call().and_then(|call| commands::find(&call.args[0]));
        command.is_some_and(|command| !command.writes) && !words_in(step, Arg::Key).is_empty()
    };
    let keys = distinct_words(scenario, Arg::Key).into_iter();
    let by_key = keys.map(|key| all(&|step| words_in(step, Arg::Key).contains(&key)));
    [all(&|_| true)].into_iter().chain(by_key).chain([all(&reads)]).collect()
}

/// Runs of steps, taken from the end, whose last step is usually the one that fails.
fn runs<const LENGTH: usize>(scenario: &Scenario) -> Vec<Edit> {
    let mut edits = Vec::new();
    let end = scenario.steps.len() - usize::from(LENGTH > 1);
    for start in (0..end).step_by(LENGTH).filter(|_| LENGTH / 2 < end) {
        let run = start..end.min(start + LENGTH);
        let kept = net_time(&scenario.steps[run.clone()]).len();
        edits.push(Edit::Remove(run.clone().collect()));
        edits.extend((0 < kept && kept < run.len()).then_some(Edit::Collapse(run)));
    }
    edits
}

/// Two steps that need each other, such as `MULTI` and `EXEC`, and two clock steps made one.
fn pairs(scenario: &Scenario) -> Vec<Edit> {
    let steps = &scenario.steps;
    let mut edits = Vec::new();
    for second in (1..steps.len()).filter(|_| steps.len() <= MAX_FOR_PAIRS) {
        edits.extend((0..second).map(|first| Edit::Remove(vec![first, second])));
        let both = second - 1..second + 1;
        if steps[both.clone()].iter().all(|step| step.action.node().is_none())
            && net_time(&steps[both.clone()]).len() < 2
        {
            edits.push(Edit::Collapse(both));
        }
    }
    edits
}

fn clock_steps(scenario: &Scenario) -> Vec<Edit> {
    let rewind = |(place, step): (usize, &Step)| match step.action {
        Action::Advance(by) | Action::Jump { node: None, by } => Some(Edit::Rewind(place, by)),
        _ => None,
    };
    scenario.steps.iter().enumerate().filter_map(rewind).collect()
}

fn setups(scenario: &Scenario) -> Vec<Edit> {
    let (setup, plain) = (|| scenario.setup.clone(), Setup::default());
    let plainer = [
        Setup { replicas: 0, ..setup() },
        Setup { replicas: scenario.setup.replicas.min(1), ..setup() },
        Setup { persistence: plain.persistence, ..setup() },
        Setup { protocol: plain.protocol, ..setup() },
        Setup { active_expiry: plain.active_expiry, ..setup() },
        Setup { clock: plain.clock, ..setup() },
        Setup { seed: plain.seed, ..setup() },
    ];
    plainer.into_iter().map(Edit::Setup).collect()
}

fn names(scenario: &Scenario) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (role, plain) in [(Arg::Key, &KEYS[..3]), (Arg::Field, &FIELDS)] {
        for old in distinct_words(scenario, role) {
            let earlier =
                plain.iter().map(|&name| Bytes::from(name)).take_while(|name| name != old);
            edits.extend(earlier.map(|new| Edit::Rename(role, old.clone(), new)));
        }
    }
    edits
}

fn single_steps(scenario: &Scenario) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (place, step) in scenario.steps.iter().enumerate() {
        let actions = match &step.action {
            Action::Call(call) => {
                plainer_calls(call, step, &scenario.setup).into_iter().map(Action::Call).collect()
            }
            Action::Advance(span) => plainer_spans(*span).map(Action::Advance).collect(),
            &Action::Jump { node, by } => {
                let signed = |span: Span| if by < Span::ZERO { -span } else { span };
                let shorter =
                    plainer_spans(signed(by)).map(|span| Action::Jump { node, by: signed(span) });
                [Action::Advance(by), Action::Jump { node: None, by }]
                    .into_iter()
                    .chain(shorter)
                    .collect()
            }
            Action::Change(..) => Vec::new(),
        };
        edits.extend(actions.into_iter().map(|action| Edit::Replace(place, action)));
    }
    edits
}

fn plainer_spans(span: Span) -> impl Iterator<Item = Span> {
    PLAIN_SPANS.into_iter().map(Span::millis).take_while(move |plain| *plain != span)
}

fn plainer_calls(call: &Call, step: &Step, setup: &Setup) -> Vec<Call> {
    let mut calls = vec![
        Call { client: Client::default(), ..call.clone() },
        Call { node: NodeId::PRIMARY, ..call.clone() },
    ];
    if is_administrative(&call.args[0]) {
        return calls;
    }
    let mut with = |change: &dyn Fn(&mut Vec<Bytes>)| {
        calls.push(call.clone());
        change(&mut calls.last_mut().expect("just pushed").args);
    };
    let roles = roles(call);
    for width in [2, 1] {
        for start in (1..(call.args.len() + 1).saturating_sub(width)).rev() {
            with(&|args| _ = args.drain(start..start + width));
            let counter =
                roles[..start].iter().rposition(|role| matches!(role, Some(Arg::Counted(_))));
            if let Some((at, count @ 2..)) =
                counter.and_then(|at| Some((at, number(&call.args[at])?)))
            {
                with(&|args| {
                    args.drain(start..start + width);
                    args[at] = (count - 1).into();
                });
            }
        }
    }
    for (place, word) in call.args.iter().enumerate() {
        let is_keyword = place == 0 || matches!(roles[place], Some(Arg::Token(_)));
        if is_keyword && word.iter().any(u8::is_ascii_lowercase) {
            with(&|args| args[place] = word.to_ascii_uppercase().into());
        }
        let plain = roles[place].map(|role| plain_words(role, setup)).unwrap_or_default();
        for plainer in plain.into_iter().take_while(|plain| plain != word) {
            with(&|args| args[place] = plainer.clone());
        }
    }
    calls.extend(stand_ins(call, step).into_iter().map(|args| Call { args, ..call.clone() }));
    calls
}

/// Whether the command is one that others are replaced by, and so says nothing about a fault.
pub fn is_stand_in(name: &[u8]) -> bool {
    let mut plain = TYPES.iter().map(|of| of.maker).chain(["PEXPIRE"]);
    plain.any(|plain| name.eq_ignore_ascii_case(plain.as_bytes()))
}

/// Most commands before the last are there only to store something, or to give it a timeout.
fn stand_ins(call: &Call, step: &Step) -> Vec<Vec<Bytes>> {
    let keys = words_in(step, Arg::Key);
    let Some(&key) = keys.first().filter(|_| !is_stand_in(&call.args[0])) else {
        return Vec::new();
    };
    let mut all = TYPES.map(|of| of.make(key)).to_vec();
    for field in words_in(step, Arg::Field) {
        all.push(vec![HASH.maker.into(), key.clone(), field.clone(), "1".into()]);
    }
    for (kind, option) in [
        (Arg::Seconds, "EX"),
        (Arg::Millis, "PX"),
        (Arg::UnixSeconds, "EXAT"),
        (Arg::UnixMillis, "PXAT"),
    ] {
        for time in words_in(step, kind) {
            all.push([STRING.make(key), vec![option.into(), time.clone()]].concat());
            let own = number(time)
                .and_then(|time| time.checked_mul(unit(kind)))
                .filter(|_| !is_absolute(kind));
            let millis = own.into_iter().chain(PLAIN_SPANS);
            all.extend(millis.map(|millis| vec!["PEXPIRE".into(), key.clone(), millis.into()]));
        }
    }
    all
}

/// The plainest first.
fn plain_words(role: Arg, setup: &Setup) -> Vec<Bytes> {
    let numbers = |all: &[i64]| all.iter().map(|&number| number.into()).collect();
    let start = setup.clock.0;
    match role {
        Arg::Value => vec!["v".into(), "1".into()],
        Arg::Member => vec!["m".into(), "1".into()],
        Arg::Pattern => vec!["*".into()],
        Arg::Int | Arg::Float | Arg::Score | Arg::Count => numbers(&[1]),
        Arg::Index | Arg::Offset | Arg::Db => numbers(&[0]),
        Arg::Seconds => numbers(&[1, 10, 0]),
        Arg::Millis => numbers(&[1000, 100, 1, 10_000, 0]),
        Arg::UnixSeconds => numbers(&[1, start / 1000 + 1, start / 1000 + 10]),
        Arg::UnixMillis => numbers(&[1, start + 1000, start + 100, start + 1, start + 10_000]),
        _ => Vec::new(),
    }
}
