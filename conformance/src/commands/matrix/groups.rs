//! The disagreements of a table, by cause.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::ops::{ControlFlow, Range};

use similar::{Algorithm, DiffOp, DiffTag};
use ttlsim_sim::changes::{self, Attribution, Diagnoser, Origin};
use ttlsim_sim::fuzz::diagnosis::{Cause, Class};
use ttlsim_sim::judge::compare::{Spot, Value};
use ttlsim_sim::judge::diff::Diff;
use ttlsim_sim::parallel;
use ttlsim_sim::run::target::{Aspect, TargetError};

use super::table::{Row, Table};
use crate::causes;
use crate::output::text::{cut, cut_pair};

/// How many characters of a step or a value an example has room for.
pub const BRIEF: usize = 56;

pub struct Group {
    /// A known behaviour has the class of its example.
    pub cause: Cause,
    pub origin: Origin,
    /// The targets that were seen to have the cause. There are none if the engine cannot tell.
    pub holders: BTreeSet<usize>,
    /// The scenarios that show it, by their places in the table.
    pub rows: BTreeSet<usize>,
    pub example: Example,
}

/// One step at which a cause shows.
pub struct Example {
    pub row: usize,
    pub targets: [usize; 2],
    pub aspect: Aspect,
    pub step: String,
    /// What each of the two targets did there.
    pub values: [String; 2],
    /// The precedence of the class, the number of causes that the two runs show, the aspect (replies first), and the
    /// number of steps. The example for which this is least is shown.
    complexity: ((bool, Class), usize, u8, usize),
}

/// The groups in the order to be read: the gravest class first, then by who has the cause, then
/// defects and the most widespread. Fails if a server that a diagnosis needs cannot be started.
pub fn by_cause(table: &Table, jobs: NonZeroUsize) -> Result<Vec<Group>, TargetError> {
    let rows = table.rows.iter().enumerate().filter(|(_, row)| row.variants.len() > 1);
    let (mut groups, mut stopped) = (BTreeMap::<String, Group>::new(), Ok(()));
    let add = |of_row: Result<Vec<Group>, _>| {
        stopped = of_row.map(|all| {
            for found in all {
                match groups.get_mut(&found.cause.id) {
                    Some(group) => group.absorb(found),
                    None => _ = groups.insert(found.cause.id.clone(), found),
                }
            }
        });
        if stopped.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    parallel::in_order(jobs, rows, |(), (place, row)| of_row(place, row), add);
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_cached_key(|Group { cause, origin, holders, rows, .. }| {
        let urgency = (!origin.is_defect(), matches!(origin, Origin::Command(_)));
        (cause.class, holders.is_empty(), holders.clone(), urgency, Reverse(rows.len()))
    });
    stopped.map(|()| groups)
}

/// The groups of each class that counts, under a title.
pub fn classes<'g>(
    table: &Table,
    groups: &'g [Group],
) -> impl Iterator<Item = (String, &'g [Group])> {
    let classes = groups.chunk_by(|a, b| a.cause.class == b.cause.class);
    classes.filter(|same| table.counts(same[0].cause.class)).map(|same| {
        let class = same[0].cause.class;
        let meaning = match class {
            Class::Crash => "a server dies or hangs",
            Class::Expiry => "a reply differs, and only when a timeout is involved",
            Class::Effects => "only events, pushes or propagation differ",
            Class::Unrelated => "a reply differs with no timeout involved",
            Class::Form => "only an error's wording or a reply's type differs",
        };
        (format!("{class}: {meaning}"), same)
    })
}

/// One line for the groups of the other classes, if there are any.
pub fn uncounted(table: &Table, groups: &[Group]) -> Option<String> {
    causes::uncounted(groups.iter().map(|it| it.cause.class).filter(|&class| !table.counts(class)))
}

/// The groups that the same targets have, under a title.
pub fn sections<'g>(
    table: &Table,
    groups: &'g [Group],
) -> impl Iterator<Item = (String, &'g [Group])> {
    groups.chunk_by(|a, b| a.holders == b.holders).map(|section| match &section[0].holders {
        holders if holders.is_empty() => ("Other differences".to_owned(), section),
        holders => (format!("Only in {}", table.names(holders.iter().copied())), section),
    })
}

/// A group for each cause between each two of a scenario's variants.
fn of_row(place: usize, row: &Row) -> Result<Vec<Group>, TargetError> {
    let (mut groups, mut diagnoser) = (Vec::new(), Diagnoser::default());
    for pair in (0..row.variants.len()).flat_map(|later| (0..later).map(move |one| [one, later])) {
        let targets = row.witnesses(pair);
        let diff = row.diff(targets);
        let findings = changes::attribute(&diff, &mut diagnoser)?;
        let causes = findings.len();
        for Attribution { cause, origin, spot, holder } in findings {
            let steps = &row.case.scenario.steps;
            let example = Example {
                row: place,
                targets,
                aspect: spot.aspect,
                step: steps.get(spot.step).map(|step| cut(&step.action)).unwrap_or_default(),
                values: cut_pair(values(&diff, spot).each_ref().map(String::as_str)),
                complexity: (
                    changes::precedence(cause.class),
                    causes,
                    spot.aspect as u8,
                    steps.len(),
                ),
            };
            let holders = holder.iter().flat_map(|&side| &row.variants[pair[side]]).copied();
            let shows_it = |&target: &usize| {
                row.runs[target].iter().any(|run| run.leniency.blind.reason(spot.aspect).is_none())
            };
            let holders = holders.filter(shows_it).collect();
            groups.push(Group { cause, origin, holders, rows: [place].into(), example });
        }
    }
    Ok(groups)
}

impl Group {
    fn absorb(&mut self, other: Group) {
        self.holders.extend(other.holders);
        self.rows.extend(other.rows);
        if other.example.complexity < self.example.complexity {
            (self.cause, self.example) = (other.cause, other.example);
        }
    }
}

/// What each side shows at a spot. Long lists of events or commands lose the items in common.
fn values(diff: &Diff, spot: Spot) -> [String; 2] {
    let [a, b] = diff.settled.each_ref().map(|side| -> Vec<String> {
        let Some(seen) = side.entries.get(spot.step).map(|entry| &entry.seen) else {
            return side.halt.iter().map(ToString::to_string).collect();
        };
        Value::of(seen, spot.aspect).items()
    });
    let diff = similar::capture_diff_slices(Algorithm::Myers, &a, &b);
    let tell = |items: &[String], range: fn(&DiffOp) -> Range<usize>| match items.join(", ") {
        _ if items.is_empty() => "nothing".to_owned(),
        whole if whole.len() <= BRIEF => whole,
        _ => {
            let parts = diff.iter().filter(|op| !range(op).is_empty()).map(|op| match op.tag() {
                DiffTag::Equal => "...".to_owned(),
                _ => items[range(op)].join(", "),
            });
            let mut parts: Vec<_> = parts.collect();
            parts.dedup();
            parts.join(", ")
        }
    };
    [tell(&a, DiffOp::old_range), tell(&b, DiffOp::new_range)]
}

impl Example {
    /// What comes between the step and a value, in a sentence.
    pub fn verb(&self) -> &'static str {
        match self.aspect {
            Aspect::Reply => "gives",
            Aspect::Pushes => "pushes",
            Aspect::Events => "raises",
            Aspect::Propagated => "propagates",
        }
    }
}
