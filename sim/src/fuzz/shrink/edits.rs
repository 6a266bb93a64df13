//! The ways in which a scenario can be made shorter or simpler.

use std::ops::Range;

use ttlsim_engine::commands::{self, Arg};
use ttlsim_engine::{Bytes, Span};

use super::simplify::{simpler_calls, simpler_spans};
use crate::fuzz::generate::limits::number;
use crate::scenario::action::{Action, Call, Change, NodeId};
use crate::scenario::crowd::{FIELDS, KEYS};
use crate::scenario::wrapper::{is_wrapper, unwrapped};
use crate::scenario::{Scenario, Setup, Step};

pub type Pass = fn(&Scenario) -> Vec<Edit>;

/// The passes that only remove something.
pub const REMOVING_PASSES: &[Pass] = PASSES.split_at(PASSES.len() - 3).0;

/// The passes with the most to gain come first.
pub const PASSES: &[Pass] = &[
    whole_keys,
    halves,
    runs::<128>,
    runs::<64>,
    runs::<32>,
    runs::<16>,
    runs::<8>,
    runs::<4>,
    runs::<2>,
    runs::<1>,
    wrappers,
    setups,
    pairs,
    clock_steps,
    single_steps,
    names,
];

/// Beyond this length, trying every two steps costs more than it finds.
const MAX_FOR_PAIRS: usize = 14;

/// A scenario with more keys than this is cut down by halves first.
const MAX_KEYS: usize = 16;

pub enum Edit {
    /// Removes the steps at these places, which are in order.
    Remove(Vec<usize>),
    /// Removes the commands among these steps, and joins their clock steps, so that what follows
    /// happens at the same time as before.
    Collapse(Range<usize>),
    /// Collapses all but the commands that name one of these keys, or none.
    Focus(Vec<Bytes>),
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
                edited
                    .steps
                    .retain(|_| place.next().is_none_or(|at| places.binary_search(&at).is_err()));
            }
            Self::Collapse(run) => {
                _ = edited.steps.splice(run.clone(), net_time(&scenario.steps[run.clone()]))
            }
            Self::Focus(keys) => {
                let is_kept = |step: &Step| {
                    let named = words_in(step, Arg::Key);
                    let is_plain_clock = step.action.node().is_none();
                    !is_plain_clock
                        && (named.is_empty() || named.iter().any(|key| keys.contains(key)))
                };
                edited.steps.clear();
                for part in scenario.steps.split_inclusive(is_kept) {
                    edited.steps.extend(net_time(part));
                    edited.steps.extend(part.last().filter(|last| is_kept(last)).cloned());
                }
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

pub fn roles(call: &Call) -> Vec<Option<Arg>> {
    let of = |args: &[Bytes]| {
        commands::find(&args[0]).map_or(vec![None; args.len()], |found| found.roles(args))
    };
    let (mut roles, inner) = (of(&call.args), unwrapped(&call.args));
    if inner.len() < roles.len() {
        roles.splice(roles.len() - inner.len().., of(inner));
    }
    roles
}

/// Edits that take a command out of its script.
fn wrappers(scenario: &Scenario) -> Vec<Edit> {
    // A saved reply is filled in by its place among the words.
    let steps = scenario.steps.iter().enumerate().filter(|(_, step)| step.saved.is_empty());
    let calls = steps.filter_map(|(place, step)| Some((place, step.action.call()?)));
    let wrapped = calls.filter(|(_, call)| is_wrapper(&call.args));
    let bare = |call: &Call| Call { args: unwrapped(&call.args).to_vec(), ..call.clone() };
    wrapped.map(|(place, call)| Edit::Replace(place, Action::Call(bare(call)))).collect()
}

pub fn words_in(step: &Step, role: Arg) -> Vec<&Bytes> {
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
        let time = number(word).filter(|_| role.is_absolute() && by != Span::ZERO)?;
        let shifted = time.checked_add(by.as_millis() / role.millis().unwrap_or(1))?;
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

/// Edits that remove much at once: all steps but the last, all that are not about its keys, all restarts and other changes of nodes,
/// all commands on one key, and all reads.
fn whole_keys(scenario: &Scenario) -> Vec<Edit> {
    let but_last = || scenario.steps[..scenario.steps.len() - 1].iter().enumerate();
    let all = |doomed: &dyn Fn(&Step) -> bool| {
        Edit::Remove(but_last().filter(|(_, step)| doomed(step)).map(|(place, _)| place).collect())
    };
    let reads = |step: &Step| {
        let command = step.action.call().and_then(|call| commands::find(&unwrapped(&call.args)[0]));
        command.is_some_and(|command| !command.writes) && !words_in(step, Arg::Key).is_empty()
    };
    let keys = Some(distinct_words(scenario, Arg::Key)).filter(|keys| keys.len() <= MAX_KEYS);
    let by_key =
        keys.into_iter().flatten().map(|key| all(&|step| words_in(step, Arg::Key).contains(&key)));
    let changes = all(&|step| matches!(step.action, Action::Change(..)));
    let last = scenario.steps.last().map(|step| words_in(step, Arg::Key)).unwrap_or_default();
    let focus = Edit::Focus(last.into_iter().cloned().collect());
    [all(&|_| true), focus, changes].into_iter().chain(by_key).chain([all(&reads)]).collect()
}

/// For a scenario that is too long for runs of a fixed length: each half, quarter and eighth of it.
fn halves(scenario: &Scenario) -> Vec<Edit> {
    let end = scenario.steps.len() - 1;
    let lengths = [2, 4, 8].map(|parts| end / parts).into_iter().filter(|&length| length > 128);
    let parts =
        |length| (0..end).step_by(length).map(move |at| Edit::Collapse(at..end.min(at + length)));
    lengths.flat_map(parts).collect()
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

/// Edits that remove two steps which need each other, such as `MULTI` and `EXEC`, or merge two
/// clock steps.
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
                simpler_calls(call, step, &scenario.setup).into_iter().map(Action::Call).collect()
            }
            Action::Advance(span) => simpler_spans(*span).map(Action::Advance).collect(),
            &Action::Jump { node, by } => {
                let signed = |span: Span| if by < Span::ZERO { -span } else { span };
                let shorter =
                    simpler_spans(signed(by)).map(|span| Action::Jump { node, by: signed(span) });
                [Action::Advance(by), Action::Jump { node: None, by }]
                    .into_iter()
                    .chain(shorter)
                    .collect()
            }
            &Action::Change(Change::Follow(_), id) => {
                vec![Action::Change(Change::Follow(NodeId::PRIMARY), id)]
            }
            Action::Change(..) => Vec::new(),
        };
        edits.extend(actions.into_iter().map(|action| Edit::Replace(place, action)));
    }
    edits
}
