//! The points between an application's commands, and the faults that are worth a run there.

use std::collections::{HashMap, HashSet};
use std::fmt;

use ttlsim_engine::commands::{self, Flags};

use super::item::{Item, State};
use crate::serving::lockstep::Unit;
use crate::target::class::is_any;
use crate::traffic::Sources;

/// The names of a command, or of a transaction's commands. A run repeats another if these are the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape(Vec<String>);

/// The moment before a command, a transaction or a script, in the undisturbed run.
pub struct Point {
    pub shape: Shape,
    /// What it names, each with its state before it runs.
    pub items: Vec<(Item, State)>,
    /// The places in `items` of the locks that the application holds.
    pub locks: Vec<usize>,
    /// For a script or a scan, which may reach keys that it does not name: whether any key is volatile.
    pub may_meet_volatile: bool,
    pub writes: bool,
}

pub struct Fault {
    /// How many commands, transactions and scripts come before it.
    pub point: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// The deadline passes of the item at this place among those that the next command names.
    Deadline(usize),
    /// Every deadline that the application has set passes.
    AllDeadlines,
    /// That item is a lock. It lapses, and a rival takes it.
    Rival(usize),
    Death,
}

impl Shape {
    pub fn of(unit: &Unit) -> Self {
        Self(unit.commands.iter().map(|args| args[0].to_string().to_uppercase()).collect())
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0[..] {
            [only] => f.write_str(only),
            all => write!(f, "a transaction of {}", all.join(", ")),
        }
    }
}

pub fn has_flags(unit: &Unit, flags: Flags) -> bool {
    unit.commands.iter().any(|args| commands::is(&args[0], flags))
}

pub fn may_write(unit: &Unit) -> bool {
    unit.commands
        .iter()
        .any(|args| commands::find(&args[0]).is_none_or(|it| it.writes) || Sources::is_run_by(args))
}

pub fn flushes(unit: &Unit) -> bool {
    unit.commands.iter().any(|args| is_any(args, "FLUSHALL FLUSHDB"))
}

/// Whether it sets a key only if that is absent, as taking a lock does.
pub fn may_acquire(unit: &Unit) -> bool {
    let is_test = |word: &[u8]| {
        ["nx", "setnx", "exists"].iter().any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
    };
    unit.commands.iter().any(|&args| {
        is_any(args, "SETNX MSETNX")
            || (args[0].is("SET") && args.iter().skip(3).any(|word| word.is("NX")))
            || unit.sources.words(args).any(is_test)
    })
}

/// One fault of each kind at each point, unless an earlier point is like it: it lies between the same two
/// commands, which name keys of the same patterns in the same states.
pub fn worth_trying(points: &[Point]) -> Vec<Fault> {
    let likeness = |point: &'_ Point| {
        let mut items =
            Vec::from_iter(point.items.iter().map(|(item, state)| (item.pattern(), *state)));
        items.dedup();
        (point.shape.clone(), items)
    };
    let (mut faults, mut tried) = (Vec::new(), HashMap::<_, HashSet<_>>::new());
    for (number, point) in points.iter().enumerate() {
        let previous = number.checked_sub(1).map(|number| &points[number]);
        let volatile =
            (0..point.items.len()).filter(|&place| point.items[place].1 == State::Volatile);
        let kinds = (volatile.map(Kind::Deadline))
            .chain(point.may_meet_volatile.then_some(Kind::AllDeadlines))
            .chain(point.locks.iter().copied().map(Kind::Rival))
            .chain(previous.is_some_and(|previous| previous.writes).then_some(Kind::Death));
        let alike = tried.entry((previous.map(likeness), likeness(point))).or_default();
        for kind in kinds {
            let target = match kind {
                Kind::Deadline(place) | Kind::Rival(place) => Some(point.items[place].0.pattern()),
                Kind::AllDeadlines | Kind::Death => None,
            };
            if alike.insert((std::mem::discriminant(&kind), target)) {
                faults.push(Fault { point: number, kind });
            }
        }
    }
    faults
}
