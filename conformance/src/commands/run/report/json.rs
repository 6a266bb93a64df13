//! The report for scripts. Fields may be added; a change to one is a new `version`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{CaseResult, Report, Score};
use crate::causes::Tally;
use crate::output::text::json_file;

const VERSION: u32 = 1;

pub fn render(report: &Report) -> String {
    let summary = report.summary;
    let topics = report.topics().into_iter().map(|(topic, all)| (topic, Score::of(&all)));
    json_file(json!({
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
        "excluded": summary.excluded,
        "error": summary.error,
        "notes": Vec::from_iter(summary.all_notes()),
        "breaches": Vec::from_iter(summary.placed_breaches()),
        "causes": Vec::from_iter(summary.causes.sorted().into_iter().map(cause)),
        "topics": BTreeMap::from_iter(topics),
        "scenarios": Vec::from_iter(report.results.iter().map(scenario)),
    }))
}

fn cause(tally: &Tally) -> Value {
    json!({
        "id": tally.cause.id,
        "class": tally.cause.class.to_string(),
        "summary": tally.cause.summary,
        "scenarios": tally.scenarios,
        "example": tally.yaml(),
        "accepted": tally.excuse,
    })
}

fn scenario(result: &CaseResult) -> Value {
    let CaseResult { case, verdict, .. } = result;
    json!({
        "id": case.id(),
        "name": case.scenario.name,
        "path": case.path.to_string_lossy(),
        "line": case.scenario.line,
        "topic": result.topic(),
        "tags": case.scenario.tags,
        "status": result.status.word(),
        "reason": result.reason(),
        "causes": Vec::from_iter(result.causes.iter().map(|cause| &cause.id)),
        "failures": result.details(),
        "uncompared": Vec::from_iter(verdict.uncompared.iter().map(ToString::to_string)),
        "defects": Vec::from_iter(verdict.defects.iter().map(|defect| defect.name())),
        "seconds": result.took.as_secs_f64(),
    })
}
