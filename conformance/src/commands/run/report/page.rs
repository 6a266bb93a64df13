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
    let with =
        |word| Vec::from_iter(report.outcomes.iter().filter(|one| one.status.word() == word));
    let (failed, known, skipped) = (with("failed"), with("known"), with("skipped"));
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
        @for note in summary.shortfall().iter().chain(&summary.notes) { p.note { (prose(note)) } }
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
            @for outcome in all { (failure(outcome, all.len() <= MAX_UNFOLDED)) }
        }
        @if !skipped.is_empty() {
            h2 { "Skipped" }
            details {
                summary { (count(skipped.len(), "scenario")) }
                table { @for outcome in skipped {
                    tr {
                        td { (cut(&outcome.case.scenario.name)) " " code.dim { (outcome.case.id()) } }
                        td { (prose(&outcome.reason().unwrap_or_default())) }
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
        tbody { @for (topic, outcomes) in report.topics() {
            @let Score { passed, failed, known, skipped } = Score::of(&outcomes);
            tr {
                td { (topic) }
                td.number { (passed) " / " (outcomes.len()) }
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

fn failure(outcome: &CaseResult, unfolded: bool) -> Markup {
    let scenario = &outcome.case.scenario;
    html! { details.failure open[unfolded] {
        summary {
            strong { (cut(&scenario.name)) } " " code.dim { (outcome.case.id()) }
            div.headline { code { (cut(outcome.headline())) } }
        }
        @if !scenario.description.is_empty() { p { (prose(&scenario.description)) } }
        @if let Status::Known(reason) = &outcome.status { p.note { (prose(reason)) } }
        @if !outcome.verdict.failures.is_empty() {
            (timeline::of(outcome))
            pre { (plain_failures(outcome)) }
        }
    } }
}
