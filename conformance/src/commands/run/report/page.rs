//! The report for people: the causes, a score by topic, what was not decided, and each failure.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use maud::{Markup, html};
use ttlsim_sim::fuzz::diagnosis::{Class, Shown};
use ttlsim_sim::judge::Failure;
use ttlsim_sim::run::target::TargetError;

use super::{CaseResult, Report, Score, Status, plain_failures, timeline};
use crate::causes::{self, Tally};
use crate::commands::run::summary::{KNOWN, SKIPPED, listed};
use crate::output::html::{page, prose};
use crate::output::terminal::count;
use crate::output::text::cut;

/// How many of a grave class's causes start with their examples unfolded.
const UNFOLDED: usize = 3;

struct Page<'a> {
    report: &'a Report<'a>,
    /// By id, each case that failed or is known to, and the number in its anchor.
    failures: HashMap<String, (usize, &'a CaseResult<'a>)>,
}

pub fn render(report: &Report) -> String {
    let is_failure = |one: &&CaseResult| !matches!(one.status, Status::Passed | Status::Skipped);
    let failed = Vec::from_iter(report.results.iter().filter(is_failure));
    let failures = failed.iter().enumerate().map(|(at, &one)| (one.case.id(), (at, one))).collect();
    let (this, summary) = (Page { report, failures }, report.summary);
    let mut remarks = summary.remarks();
    remarks.retain(|remark| ![SKIPPED, KNOWN].contains(&remark.label));
    let body = html! {
        (this.lead())
        (this.causes())
        h2 { "Score by topic" }
        (scores(report))
        (this.undecided())
        @if !(remarks.is_empty() && summary.notes.is_empty()) {
            h2 { "Notes" }
            ul {
                @for note in &summary.notes { li { (this.prose(note)) } }
                @for remark in remarks { li {
                    strong { (remark.label) } " (" (count(remark.scenarios, "scenario")) "): "
                    (this.prose(&remark.text))
                } }
            }
        }
        @if !failed.is_empty() {
            h2 { "Each scenario that differs" }
            details {
                summary { (count(failed.len(), "scenario")) ", with a timeline of each" }
                @for (at, result) in failed.into_iter().enumerate() { (this.failure(at, result)) }
            }
        }
    };
    page(&format!("Key expiry on {}", report.target), include_str!("page.css"), body)
}

impl Score {
    fn decided(&self) -> usize {
        self.passed + self.failed + self.known
    }

    fn bar(&self) -> Markup {
        html! { div.bar {
            @for (class, part) in [("good", self.passed), ("note", self.known), ("bad", self.failed)] {
                span class=(class) style={ "flex:" (part) } {}
            }
        } }
    }
}

fn scores(report: &Report) -> Markup {
    html! { table.scores {
        thead { tr {
            th { "Topic" } th.number { "Passed" } th {} th.number { "Not decided" }
        } }
        tbody { @for (topic, results) in report.topics() {
            @let score = Score::of(&results);
            tr {
                td { (public(report, &topic)) }
                td.number { @if score.decided() > 0 { (score.passed) " / " (score.decided()) } @else { "–" } }
                td.wide { (score.bar()) }
                td.number.dim { @if score.skipped > 0 { (score.skipped) } }
            }
        } }
    } }
}

fn meaning(class: Class) -> &'static str {
    match class {
        Class::Crash => "The server died or hung",
        Class::Expiry => "A reply is wrong, and only when a timeout is involved",
        Class::Effects => "Only events, pushes or propagation differ",
        Class::Unrelated => "A reply is wrong with no timeout involved",
        Class::Form => "Only an error's wording or a reply's type differs",
    }
}

/// On a page to publish, the text without the folders above the scenarios that the run was given.
fn public(report: &Report, text: &str) -> String {
    let full = report.paths.iter().filter(|path| report.is_named && path.is_absolute());
    // A scenario's own folder is its topic, and stays.
    let above = full.filter_map(|path| path.ancestors().nth(if path.is_dir() { 1 } else { 2 }));
    let above = above.filter(|folder| folder.parent().is_some());
    above
        .fold(text.to_owned(), |text, folder| text.replace(&*folder.join("").to_string_lossy(), ""))
}

impl Page<'_> {
    fn prose(&self, text: &str) -> Markup {
        prose(&public(self.report, text))
    }

    /// Text that was written for the terminal, without the margin that it has there.
    fn block(&self, text: &str) -> Markup {
        let margin = text.lines().map(|line| line.len() - line.trim_start_matches(' ').len()).min();
        let lines = Vec::from_iter(text.lines().map(|line| &line[margin.unwrap_or(0)..]));
        html! { pre { (public(self.report, &lines.join("\n"))) } }
    }

    fn lead(&self) -> Markup {
        let Report { summary, results, real_time, expected, is_named, .. } = self.report;
        let score = Score::of(&Vec::from_iter(*results));
        html! {
            p.lead { strong { (score.passed) " of " (score.decided()) } " decided scenarios pass" }
            (score.bar())
            p {
                span.badge.good { (score.passed) " passed" } " "
                @if score.known > 0 { span.badge.note { (score.known) " accepted" } " " }
                span.badge.bad[score.failed > 0] { (score.failed) " failed" } " "
                span.badge { (score.skipped) " not decided" } " "
                span.dim {
                    (if *real_time { "on real time" } else { "on a held clock" })
                    @if let Some(expected) = expected { ", compared with " (expected) }
                }
            }
            @match &summary.error {
                Some(_) if *is_named => p.bad { "The server was lost, and no scenario is blamed for it." },
                Some(error) => pre { (error) },
                None => {},
            }
            @for breach in &summary.breaches { p.bad { "Known differences: " (self.prose(&breach.text)) } }
            @if let Some(caveat) = summary.caveat() { p.note { (self.prose(&caveat)) } }
        }
    }

    fn causes(&self) -> Markup {
        let all = self.report.summary.causes.sorted();
        html! {
            @if !all.is_empty() { h2 { "Causes" } }
            @for tallies in all.chunk_by(|a, b| a.cause.class == b.cause.class) {
                @let class = tallies[0].cause.class;
                @let is_grave = class <= Class::Expiry;
                @let accepted = tallies.iter().filter(|tally| tally.excuse.is_some()).count();
                details.class open[is_grave] {
                    summary {
                        span.badge.bad[is_grave].note[!is_grave] { (class) } " "
                        strong { (count(tallies.len(), "cause")) }
                        @if accepted > 0 { ", " (accepted) " accepted" }
                        ". " span.dim { (meaning(class)) "." }
                    }
                    @for (at, tally) in tallies.iter().enumerate() {
                        (self.cause(tally, is_grave && at < UNFOLDED))
                    }
                }
            }
        }
    }

    fn cause(&self, Tally { cause, scenarios, excuse, .. }: &Tally, is_unfolded: bool) -> Markup {
        let cases = Vec::from_iter(scenarios.iter().filter_map(|id| self.failures.get(id)));
        html! { details.cause open[is_unfolded] {
            summary {
                span.dim.tally { (count(scenarios.len(), "scenario")) }
                (self.prose(&cause.summary))
                @if let Some(reason) = excuse {
                    " " span.badge.note { "accepted" }
                    @if *reason != cause.summary { div.note { (self.prose(reason)) } }
                }
            }
            @match (&cause.shown, cases.first()) {
                (Some(shown), _) => (self.example(shown)),
                (None, Some((_, result))) => (self.failures_of(result)),
                (None, None) => {},
            }
            p.dim { code { (public(self.report, &cause.id)) } }
            ul.cases { @for (at, result) in cases {
                li { a href={ "#case-" (at) } { (cut(&result.case.scenario.name)) } }
            } }
        } }
    }

    fn example(&self, shown: &Shown) -> Markup {
        let mut shown = shown.clone();
        shown.mismatch.halt.iter_mut().for_each(|halt| self.drop_log(halt));
        self.block(&causes::steps(&shown).to_string())
    }

    fn failures_of(&self, result: &CaseResult) -> Markup {
        let mut verdict = result.verdict.clone();
        for failure in &mut verdict.failures {
            if let Failure::Halted(halt) = failure {
                self.drop_log(halt);
            }
        }
        self.block(&plain_failures(result.case, &verdict))
    }

    /// A server's log has its paths and its command line, so a page to publish leaves it out.
    fn drop_log(&self, halt: &mut TargetError) {
        if let TargetError::Crashed { log, .. } | TargetError::Hung { log, .. } = halt
            && self.report.is_named
        {
            log.clear();
        }
    }

    /// The skipped cases by reason, the commonest first.
    fn undecided(&self) -> Markup {
        let mut reasons = BTreeMap::<String, Vec<(&str, &CaseResult)>>::new();
        for result in self.report.results {
            let Some(skip) = &result.verdict.skipped else { continue };
            let (heading, item) = skip.heading_and_item();
            reasons.entry(heading).or_default().push((item, result));
        }
        let mut reasons = Vec::from_iter(reasons);
        reasons.sort_by_key(|(_, cases)| Reverse(cases.len()));
        html! {
            @if !reasons.is_empty() {
                h2 { "Not decided" }
                p.dim { "These scenarios neither passed nor failed, and are in no score." }
            }
            @for (heading, cases) in reasons {
                @let mut items = BTreeMap::new();
                @let () = cases.iter().for_each(|(item, _)| *items.entry(item.to_string()).or_default() += 1);
                details.cause {
                    summary {
                        span.dim.tally { (count(cases.len(), "scenario")) }
                        (self.prose(&format!("{heading}{}", listed(&items))))
                    }
                    ul.cases { @for (item, result) in cases {
                        li { (cut(&result.case.scenario.name)) " " code.dim { (cut(item)) } }
                    } }
                }
            }
        }
    }

    fn failure(&self, at: usize, result: &CaseResult) -> Markup {
        let scenario = &result.case.scenario;
        html! { details.failure {
            summary {
                strong { (cut(&scenario.name)) } " " code.dim { (public(self.report, &result.case.id())) }
                @if !result.verdict.failures.is_empty() { div.headline { code { (cut(result.headline())) } } }
            }
            // A link to what is inside a folded element unfolds it.
            div id={ "case-" (at) } {
                @if !scenario.description.is_empty() { p { (prose(&scenario.description)) } }
                @if let Status::Known(reason) = &result.status { p.note { (self.prose(reason)) } }
                @if result.verdict.failures.is_empty() {
                    p.bad { "It passes, but is listed as a known difference." }
                } @else {
                    (timeline::of(result))
                    (self.failures_of(result))
                }
            }
        } }
    }
}
