//! The matrix for programs. Fields may be added; any other change is a new `format`.

use serde_json::{Value, json};

use super::groups::Group;
use super::table::{Row, Table};
use crate::output::text::cut_pair;
use ttlsim_sim::changes::Origin;
use ttlsim_sim::judge::diff::Extent;

const FORMAT: u32 = 1;

pub fn report(table: &Table, groups: &[Group]) -> Value {
    let omissions = table.rows.iter().flat_map(|row| {
        row.omissions().map(|(target, why)| {
            json!({"scenario": row.case.id(), "target": name(table, target), "reason": why})
        })
    });
    json!({
        "format": FORMAT,
        "targets": names(table, &Vec::from_iter(0..table.targets.len())),
        "totals": {
            "scenarios": table.rows.len(),
            "differ": table.differing().count(),
            "agree": table.agreeing(),
            "not_compared": table.undecided(),
        },
        "causes": Value::from_iter(groups.iter().map(|group| cause(table, group))),
        "differences": Value::from_iter(table.differing().map(|row| difference(table, row))),
        "not_compared": Value::from_iter(omissions),
    })
}

fn name(table: &Table, target: usize) -> Value {
    table.targets[target].to_string().into()
}

fn names<'t>(table: &Table, targets: impl IntoIterator<Item = &'t usize>) -> Value {
    targets.into_iter().map(|&target| name(table, target)).collect()
}

fn cause(table: &Table, Group { cause, origin, holders, rows, example }: &Group) -> Value {
    let (kind, name) = match origin {
        Origin::Crash(command) => ("crash", Some(command.as_str())),
        Origin::Hang(command) => ("hang", Some(command.as_str())),
        Origin::Behaviour(behaviour) => ("behaviour", Some(behaviour.name())),
        Origin::Command(command) => ("command", Some(command.as_str())),
        Origin::Other => ("unexplained", None),
    };
    json!({
        "kind": kind,
        "name": name,
        "id": cause.id,
        "class": cause.class.to_string(),
        "summary": cause.summary,
        "defect": origin.is_defect(),
        "only_in": names(table, holders),
        "scenarios": Value::from_iter(rows.iter().map(|&row| table.rows[row].case.id())),
        "example": {
            "scenario": table.rows[example.row].case.id(),
            "step": example.step,
            "aspect": example.aspect.name(),
            "targets": names(table, &example.targets),
            "values": example.values,
        },
    })
}

fn difference(table: &Table, row: &Row) -> Value {
    let variants = row.variants.iter().enumerate().map(|(variant, targets)| {
        let excerpt = row.step_to(variant.max(1)).excerpt(Extent::FILE);
        let transcript: String =
            excerpt.iter().map(|[old, new]| cut_pair([old, new])[variant.min(1)].clone()).collect();
        json!({"targets": names(table, targets), "transcript": transcript})
    });
    json!({
        "scenario": row.case.id(),
        "name": row.case.scenario.name,
        "variants": Value::from_iter(variants),
    })
}
