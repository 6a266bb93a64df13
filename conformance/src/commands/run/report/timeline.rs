//! The steps around a failure, beside a lane for each key that shows what the engine holds there.
//!
//! The lanes are the engine's because reading a server's keys would reclaim them.

use std::collections::BTreeMap;
use std::ops::Range;

use maud::{Markup, html};
use ttlsim_engine::{Bytes, Db, UnixMs, commands};
use ttlsim_sim::model::simulated::Simulated;
use ttlsim_sim::run::runner;
use ttlsim_sim::run::transcript::offset;
use ttlsim_sim::scenario::Scenario;
use ttlsim_sim::scenario::action::NodeId;

use super::CaseResult;
use crate::output::text::{clip, cut};

/// How many steps are shown before the first that failed, and from it on.
const BEFORE: usize = 30;
const AFTER: usize = 10;
const MAX_LANES: usize = 8;
const MAX_TEXT: usize = 160;

/// A key, or a volatile field of one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Lane {
    node: NodeId,
    db: Db,
    key: Bytes,
    field: Option<Bytes>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Permanent,
    Until(UnixMs),
    Dead(UnixMs),
}

/// What the engine holds of `keys`, or of any keys if none is given.
fn lives(engine: &Simulated, keys: &[&Bytes]) -> BTreeMap<Lane, Life> {
    let (topology, mut row) = (engine.topology(), BTreeMap::new());
    for node in topology.ids().filter(|&id| topology.node(id).running) {
        let life =
            |at| if at < topology.node(node).clock { Life::Dead(at) } else { Life::Until(at) };
        let entries = engine.node(node).entries();
        let wanted = entries.filter(|entry| keys.is_empty() || keys.contains(&entry.key));
        for entry in wanted.take(MAX_LANES) {
            let lane = |field| Lane { node, db: entry.db, key: entry.key.clone(), field };
            row.insert(lane(None), entry.deadline.map_or(Life::Permanent, life));
            let fields = entry.field_deadlines().take(MAX_LANES);
            row.extend(fields.map(|(at, field)| (lane(Some(field.clone())), life(at))));
        }
    }
    row
}

/// The keys that these steps name, the last step's first.
fn keys_named(scenario: &Scenario, steps: Range<usize>) -> Vec<&Bytes> {
    let mut keys = Vec::new();
    for call in scenario.steps[steps].iter().rev().filter_map(|step| step.action.call()) {
        let places = commands::find(&call.args[0]).map(|command| command.keys(&call.args));
        for key in places.unwrap_or_default().into_iter().map(|place| &call.args[place]) {
            if keys.len() < MAX_LANES && !keys.contains(&key) {
                keys.push(key);
            }
        }
    }
    keys
}

pub fn of(result: &CaseResult) -> Markup {
    let (scenario, real, details) =
        (&result.case.scenario, &result.verdict.transcript, result.details());
    let first = details.iter().filter_map(|detail| detail.step).min().unwrap_or(0);
    let end = (first + AFTER).min(real.entries.len() + 1).min(scenario.steps.len());
    let shown = first.saturating_sub(BEFORE).min(end)..end;
    let keys = keys_named(scenario, shown.start..end.min(first + 1));
    let (mut step, mut rows) = (0, Vec::new());
    let mut engine = Simulated::new(result.verdict.profile).hooked(|engine, action| {
        let seen = engine.act(action)?;
        rows.extend(shown.contains(&step).then(|| lives(engine, &keys)));
        step += 1;
        Ok(seen)
    });
    runner::run(scenario, &mut engine);
    let mut lanes: Vec<_> = rows.iter().flat_map(BTreeMap::keys).collect();
    lanes.sort();
    lanes.dedup();
    lanes.truncate(MAX_LANES);
    let life = |row: Option<usize>, lane| rows.get(row?)?.get(lane).copied();
    let since_start = |time: UnixMs| offset(time - scenario.setup.clock);
    html! {
        div.scroll { table.timeline {
            thead { tr {
                th { "time" } th { "step" } th { "reply" }
                @for lane in &lanes { th.lane { (clipped(heading(lane, scenario))) } }
            } }
            tbody { @for (row, step) in shown.clone().enumerate() {
                @let (action, entry) = (&scenario.steps[step].action, real.entries.get(step));
                @let is_wrong = details.iter().any(|detail| detail.step == Some(step));
                tr.clock[action.call().is_none()].wrong[is_wrong] {
                    td { @if let Some(entry) = entry { (since_start(entry.clock)) } }
                    td {
                        @if let Some(node) = action.node().filter(|_| scenario.setup.replicas > 0) {
                            span.dim { (node) " " }
                        }
                        (clipped(action))
                    }
                    td { @if let Some(reply) = entry.and_then(|entry| entry.seen.reply.as_ref()) { (clipped(reply)) } }
                    @for &lane in &lanes {
                        @let now = life(Some(row), lane);
                        @let (class, text) = match now {
                            None => ("", String::new()),
                            Some(Life::Permanent) => ("permanent", "no timeout".to_owned()),
                            Some(Life::Until(at)) => ("volatile", format!("until {}", since_start(at))),
                            Some(Life::Dead(at)) => ("dead", format!("dead after {}", since_start(at))),
                        };
                        td class={ "lane " (class) } title=(text) {
                            @if now != life(row.checked_sub(1), lane) { (text) }
                        }
                    }
                }
            } }
        } }
        p.legend.dim {
            @if shown.len() < scenario.steps.len() {
                "Steps " (shown.start + 1) " to " (shown.end) " of " (scenario.steps.len()) ". "
            }
            "What " (result.verdict.profile) " holds after each step: "
            span.permanent { "permanent" } " " span.volatile { "volatile" } " "
            span.dead { "dead, not yet reclaimed" }
        }
    }
}

fn heading(Lane { node, db, key, field }: &Lane, scenario: &Scenario) -> String {
    let field = field.iter().map(|field| format!(" field {field}"));
    let db = (*db != Db(0)).then(|| format!(" in db {db}"));
    let node = (scenario.setup.replicas > 0).then(|| format!(" on {node}"));
    [key.to_string()].into_iter().chain(field).chain(db).chain(node).collect()
}

fn clipped(text: impl std::fmt::Display) -> String {
    clip(&cut(text), MAX_TEXT, "…")
}
