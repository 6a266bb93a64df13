//! The matrix for programs. Fields may be added; any other change is a new `format`.

use serde_json::{Value, json};

use super::groups::Group;
use super::survey::{Row, Survey};
use crate::bisect::cause::Cause;
use crate::bisect::contrast::Extent;

const FORMAT: u32 = 1;

pub fn report(survey: &Survey, groups: &[Group]) -> Value {
    let omissions = survey.rows.iter().flat_map(|row| {
        row.omissions().map(|(target, why)| {
            json!({"scenario": row.case.id(), "target": name(survey, target), "reason": why})
        })
    });
    json!({
        "format": FORMAT,
        "targets": names(survey, &Vec::from_iter(0..survey.targets.len())),
        "totals": {
            "scenarios": survey.rows.len(),
            "differ": survey.differing().count(),
            "agree": survey.agreeing(),
            "not_compared": survey.undecided(),
        },
        "causes": Value::from_iter(groups.iter().map(|group| cause(survey, group))),
        "differences": Value::from_iter(survey.differing().map(|row| difference(survey, row))),
        "not_compared": Value::from_iter(omissions),
    })
}

fn name(survey: &Survey, target: usize) -> Value {
    survey.targets[target].to_string().into()
}

fn names<'t>(survey: &Survey, targets: impl IntoIterator<Item = &'t usize>) -> Value {
    targets.into_iter().map(|&target| name(survey, target)).collect()
}

fn cause(survey: &Survey, Group { cause, holders, rows, example }: &Group) -> Value {
    let (kind, name) = match cause {
        Cause::Crash(command) => ("crash", Some(command.as_str())),
        Cause::Hang(command) => ("hang", Some(command.as_str())),
        Cause::Behaviour(behaviour) => ("behaviour", Some(behaviour.name())),
        Cause::Command(command) => ("command", Some(command.as_str())),
        Cause::Unexplained(_) => ("unexplained", None),
    };
    json!({
        "kind": kind,
        "name": name,
        "summary": cause.to_string(),
        "defect": cause.is_defect(),
        "only_in": names(survey, holders),
        "scenarios": Value::from_iter(rows.iter().map(|&row| survey.rows[row].case.id())),
        "example": {
            "scenario": survey.rows[example.row].case.id(),
            "step": example.step,
            "aspect": example.aspect.name(),
            "targets": names(survey, &example.targets),
            "values": example.values,
        },
    })
}

fn difference(survey: &Survey, row: &Row) -> Value {
    let variants = row.variants.iter().enumerate().map(|(variant, targets)| {
        let excerpt = row.step_to(variant.max(1)).excerpt(Extent::FILE);
        let transcript: String = excerpt.iter().map(|sides| &*sides[variant.min(1)]).collect();
        json!({"targets": names(survey, targets), "transcript": transcript})
    });
    json!({
        "scenario": row.case.id(),
        "name": row.case.scenario.name,
        "variants": Value::from_iter(variants),
    })
}
