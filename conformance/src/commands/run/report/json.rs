//! The report for scripts. Fields may be added; a change to one is a new `version`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{CaseResult, Report, Score};
use crate::output::text::cut_json;

const VERSION: u32 = 1;

pub fn render(report: &Report) -> String {
    let summary = report.summary;
    let topics = report.topics().into_iter().map(|(topic, all)| (topic, Score::of(&all)));
    let mut report = json!({
        "version": VERSION,
        "target": report.target,
        "expected": report.expected,
        "clock": if report.real_time { "real" } else { "held" },
        "seconds": report.took.as_secs_f64(),
        "exit_code": summary.exit() as u8,
        "passed": summary.passed,
        "failed": summary.failed,
        "skipped": summary.skipped,
        "known": summary.known,
        "not_run": summary.not_run(),
        "notes": summary.notes,
        "topics": BTreeMap::from_iter(topics),
        "scenarios": Vec::from_iter(report.outcomes.iter().map(scenario)),
    });
    cut_json(&mut report);
    format!("{report:#}\n")
}

fn scenario(outcome: &CaseResult) -> Value {
    let CaseResult { case, verdict, .. } = outcome;
    json!({
        "id": case.id(),
        "name": case.scenario.name,
        "path": case.path.to_string_lossy(),
        "line": case.scenario.line,
        "topic": outcome.topic(),
        "tags": case.scenario.tags,
        "status": outcome.status.word(),
        "reason": outcome.reason(),
        "failures": outcome.details(),
        "uncompared": Vec::from_iter(verdict.uncompared.iter().map(ToString::to_string)),
        "defects": Vec::from_iter(verdict.defects.iter().map(|defect| defect.name())),
        "seconds": outcome.took.as_secs_f64(),
    })
}
