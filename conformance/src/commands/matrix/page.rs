//! The matrix as a page. A cause unfolds into a table of scenarios by targets, and a cell opens the
//! transcripts. Both are the browser's own `details` and `popover`, so there is no script.

use maud::{Markup, html};

use super::groups::{self, Group};
use super::table::{Row, Table};
use crate::output::html::{self, prose};
use crate::output::terminal::count;
use crate::output::text::cut_pair;
use crate::target::Spec;
use ttlsim_sim::judge::diff::Extent;
use ttlsim_sim::judge::played::Ending;

const STYLE: &str = include_str!("page.css");
/// How many colours the style sheet has for variants.
const COLOURS: usize = 6;

pub fn report(table: &Table, groups: &[Group]) -> String {
    let title = match table.targets {
        [from, to] => format!("From {from} to {to}"),
        all => format!("Where {} disagree", count(all.len(), "target")),
    };
    let body = html! {
        p { (table.tally()) "." }
        @if !groups.is_empty() {
            p.dim {
                "Open a cause to see its scenarios. Within a row, targets with the same number \
                 agree. A cell opens its transcript beside that of the number before."
            }
        }
        @for (title, class) in groups::classes(table, groups) {
            h2 { (title) }
            @for (title, section) in groups::sections(table, class) {
                h3 { (title) }
                @for group in section { (cause(table, group)) }
            }
        }
        @if let Some(line) = groups::uncounted(table, groups) { p.dim { (line) "." } }
        (omissions(table))
        @for (place, row) in table.rows.iter().enumerate() {
            @for variant in 1..row.variants.len() { (transcripts(table, place, variant)) }
        }
    };
    html::page(&title, STYLE, body)
}

fn cause(table: &Table, Group { cause, origin, rows, example, .. }: &Group) -> Markup {
    let side = |side: usize| {
        html! { code { (example.values[side]) } " on " (table.targets[example.targets[side]]) }
    };
    html! {
        details.cause {
            summary {
                (prose(&cause.summary)) " "
                @if origin.is_defect() { span.badge.bad { "defect" } " " }
                span.badge { (count(rows.len(), "scenario")) }
                span.example.dim {
                    code { (example.step) } " " (example.verb()) " " (side(0)) ", and " (side(1))
                }
            }
            div.scroll {
                table.matrix {
                    thead {
                        tr {
                            th { "Scenario" }
                            @for target in table.targets { th { (heading(target)) } }
                        }
                    }
                    tbody { @for &place in rows { (cells(table, place)) } }
                }
            }
        }
    }
}

/// A target's name, which may break after its hyphens so that many columns fit.
fn heading(target: &Spec) -> Markup {
    html! { @for part in target.to_string().split_inclusive('-') { (part) wbr; } }
}

fn cells(table: &Table, place: usize) -> Markup {
    let row = &table.rows[place];
    html! {
        tr {
            td { (row.case.scenario.name) " " span.dim { (row.case.id()) } }
            @for target in 0..table.targets.len() { td { (cell(row, place, target)) } }
        }
    }
}

fn cell(row: &Row, place: usize, target: usize) -> Markup {
    let run = match &row.runs[target] {
        Ok(run) => run,
        Err(gap) => return html! { span.note title=(gap) { "not run" } },
    };
    let variant = row.variants.iter().position(|members| members.contains(&target)).unwrap_or(0);
    let remark = match run.kind(&row.case.scenario, false) {
        Ending::Crashed => " crash",
        Ending::Hung => " hang",
        Ending::UnknownCommand(_) => " unknown",
        _ => "",
    };
    html! {
        button class={ "v" (variant % COLOURS) } popovertarget=(id(place, variant.max(1))) {
            (variant + 1) (remark)
        }
    }
}

fn id(place: usize, variant: usize) -> String {
    format!("t{place}-{variant}")
}

/// A variant beside the one before it.
fn transcripts(table: &Table, place: usize, variant: usize) -> Markup {
    let row = &table.rows[place];
    let headings = [variant - 1, variant].map(|one| table.names(row.variants[one].iter().copied()));
    let diff = row.step_to(variant);
    let logs = diff.runs.iter().map(|run| run.log()).filter(|log| !log.is_empty());
    let excerpt = diff
        .excerpt(Extent::FILE)
        .into_iter()
        .map(|[old, new]| cut_pair([&old, &new]))
        .collect::<Vec<_>>();
    html! {
        div popover id=(id(place, variant)) {
            button.close popovertarget=(id(place, variant)) { "Close" }
            h2 { (row.case.scenario.name) }
            p.dim { (row.case.id()) }
            (html::side_by_side([&headings[0], &headings[1]], &excerpt))
            @for log in logs { pre { (log) } }
        }
    }
}

fn omissions(table: &Table) -> Markup {
    let all = table.rows.iter().flat_map(|row| row.omissions().map(move |one| (row, one)));
    let all: Vec<_> = all.collect();
    html! {
        @if !all.is_empty() {
            h2 { "Not compared" }
            details.cause {
                summary { (count(all.len(), "omission")) }
                table {
                    thead { tr { th { "Scenario" } th { "Target" } th { "Why" } } }
                    @for (row, (target, why)) in all {
                        tr { td { (row.case.id()) } td { (table.targets[target]) } td { (why) } }
                    }
                }
            }
        }
    }
}
