//! The disagreements of a table, by cause.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag};
use ttlsim_sim::judge::cause::{self, Attribution, Cause};
use ttlsim_sim::judge::compare::{Spot, Value};
use ttlsim_sim::judge::diff::Diff;
use ttlsim_sim::parallel;
use ttlsim_sim::run::target::Aspect;

use super::table::{Row, Table};
use crate::output::text::{cut, cut_pair};

/// How many characters of a step or a value an example has room for.
pub const BRIEF: usize = 56;

pub struct Group {
    pub cause: Cause,
    /// The targets that were seen to have the cause. An unexplained difference has none.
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
    /// The number of causes that the two runs show, the aspect (replies first), and the number of
    /// steps. The example for which this is least is shown.
    complexity: (usize, u8, usize),
}

/// The groups in the order to be read: by who has the cause, then the gravest and most widespread.
pub fn by_cause(table: &Table) -> Vec<Group> {
    let rows = table.rows.iter().enumerate().filter(|(_, row)| row.variants.len() > 1);
    let mut groups = BTreeMap::<Cause, Group>::new();
    for found in parallel::map(rows, |(place, row)| of_row(place, row)).into_iter().flatten() {
        match groups.get_mut(&found.cause) {
            Some(group) => group.absorb(found),
            None => _ = groups.insert(found.cause.clone(), found),
        }
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_cached_key(|group| {
        let urgency = match group.cause {
            Cause::Crash(_) | Cause::Hang(_) => 0,
            _ if group.cause.is_defect() => 1,
            Cause::Behaviour(_) | Cause::Unexplained(_) => 2,
            Cause::Command(_) => 3,
        };
        (group.holders.is_empty(), group.holders.clone(), urgency, Reverse(group.rows.len()))
    });
    groups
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
fn of_row(place: usize, row: &Row) -> Vec<Group> {
    let mut groups = Vec::new();
    for pair in (0..row.variants.len()).flat_map(|later| (0..later).map(move |one| [one, later])) {
        let targets = row.witnesses(pair);
        let diff = row.diff(targets);
        let findings = cause::findings(&diff);
        let causes = findings.len();
        for Attribution { cause, spot, holder } in findings {
            let steps = &row.case.scenario.steps;
            let example = Example {
                row: place,
                targets,
                aspect: spot.aspect,
                step: steps.get(spot.step).map(|step| cut(&step.action)).unwrap_or_default(),
                values: cut_pair(values(&diff, spot).each_ref().map(String::as_str)),
                complexity: (causes, spot.aspect as u8, steps.len()),
            };
            let holders = holder.iter().flat_map(|&side| &row.variants[pair[side]]).copied();
            groups.push(Group { cause, holders: holders.collect(), rows: [place].into(), example });
        }
    }
    groups
}

impl Group {
    fn absorb(&mut self, other: Group) {
        self.holders.extend(other.holders);
        self.rows.extend(other.rows);
        if other.example.complexity < self.example.complexity {
            self.example = other.example;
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
