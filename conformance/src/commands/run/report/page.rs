//! The report for people: a score by topic, each failure with its timeline, and what was left out.

use maud::{Markup, html};

use super::{CaseResult, Report, Score, Status, plain_failures, timeline};
use crate::output::html::{page, prose};
use crate::output::terminal::count;
use crate::output::text::cut;

/// With more failures than this, each starts folded.
const MAX_UNFOLDED: usize = 12;

pub fn render(report: &Report) -> String {
    let summary = report.summary;
    let remarks = summary.remarks();
    let with = |has: fn(&Status) -> bool| {
        Vec::from_iter(report.results.iter().filter(|one| has(&one.status)))
    };
    let failed = with(|status| matches!(status, Status::Failed | Status::Fixed(_)));
    let known = with(|status| matches!(status, Status::Known(_)));
    let skipped = with(|status| *status == Status::Skipped);
    let body = html! {
        p {
            span.badge.good { (summary.passed) " passed" } " "
            span.badge.bad[!failed.is_empty()] { (failed.len()) " failed" } " "
            @if !known.is_empty() { span.badge.note { (known.len()) " known" } " " }
            span.badge { (skipped.len()) " skipped" } " "
            span.dim {
                (if report.real_time { "on real time" } else { "on a held clock" })
                @if let Some(expected) = &report.expected { ", held to " (expected) }
                (format!(", in {:.1} s", report.took.as_secs_f64()))
            }
        }
        @if let Some(error) = &summary.error { pre { (error) } }
        @for note in summary.caveat().iter().chain(&summary.notes) { p.note { (prose(note)) } }
        h2 { "Score by topic" }
        (scores(report))
        @if !remarks.is_empty() {
            h2 { "Left out or let pass" }
            table.remarks { @for remark in remarks {
                tr { th { (remark.label) } td.number { (remark.scenarios) } td { (prose(&remark.text)) } }
            } }
        }
        @for (title, all) in [("Failures", &failed), ("Known differences", &known)] {
            @if !all.is_empty() { h2 { (title) } }
            @for result in all { (failure(result, all.len() <= MAX_UNFOLDED)) }
        }
        @if !skipped.is_empty() {
            h2 { "Skipped" }
            details {
                summary { (count(skipped.len(), "scenario")) }
                table { @for result in skipped {
                    tr {
                        td { (cut(&result.case.scenario.name)) " " code.dim { (result.case.id()) } }
                        td { (prose(&result.reason().unwrap_or_default())) }
                    }
                } }
            }
        }
    };
    page(&format!("Key expiry on {}", report.target), include_str!("page.css"), body)
}

/// A score is out of all of a topic's scenarios, so that skipping does not raise it.
fn scores(report: &Report) -> Markup {
    html! { table.scores {
        thead { tr {
            th { "Topic" } th.number { "Score" } th {}
            @for heading in ["Failed", "Known", "Skipped"] { th.number { (heading) } }
        } }
        tbody { @for (topic, results) in report.topics() {
            @let Score { passed, failed, known, skipped } = Score::of(&results);
            tr {
                td { (topic) }
                td.number { (passed) " / " (results.len()) }
                td.wide { div.bar {
                    @for (class, part) in [("good", passed), ("bad", failed), ("note", known), ("rest", skipped)] {
                        span class=(class) style={ "flex:" (part) } {}
                    }
                } }
                @for part in [failed, known, skipped] { td.number { @if part > 0 { (part) } } }
            }
        } }
    } }
}

fn failure(result: &CaseResult, unfolded: bool) -> Markup {
    let scenario = &result.case.scenario;
    html! { details.failure open[unfolded] {
        summary {
            strong { (cut(&scenario.name)) } " " code.dim { (result.case.id()) }
            div.headline { code { (cut(result.headline())) } }
        }
        @if !scenario.description.is_empty() { p { (prose(&scenario.description)) } }
        @if let Status::Known(reason) = &result.status { p.note { (prose(reason)) } }
        @if !result.verdict.failures.is_empty() {
            (timeline::of(result))
            pre { (plain_failures(result)) }
        }
    } }
}
