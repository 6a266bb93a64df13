//! Each built-in case again in another setting, where the same rule must hold.
//!
//! A variant has no checks of its own: a server is held to the engine's transcript of it.

use std::collections::HashSet;

use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_engine::{Bytes, Span, UnixMs};

use super::Case;
use crate::scenario::action::{Action, Call, Change, Client, NodeId};
use crate::scenario::wrapper::{CallStyle, wrap};
use crate::scenario::{ActiveExpiry, Scenario, Step, lowered_thresholds};

struct Variant {
    /// What follows the `+` in its id.
    label: &'static str,
    /// What its name ends with.
    setting: &'static str,
    /// Changes the scenario, and says whether that made a variant worth running.
    apply: fn(&mut Scenario) -> bool,
}

const VARIANTS: &[Variant] = &[
    Variant { label: "multi", setting: "inside MULTI", apply: inside_transactions },
    Variant { label: "script", setting: "inside a script", apply: inside_scripts },
    Variant { label: "thresholds", setting: "in the large encodings", apply: in_large_encodings },
    // These two have two settings each, to keep the suite quick. Shrinking finds which one matters.
    Variant {
        label: "long",
        setting: "with long names, after 2038",
        apply: |scenario| with_long_words(scenario) && after_2038(scenario),
    },
    Variant {
        label: "counted",
        setting: "in another database, with INFO",
        apply: |scenario| then_counted(scenario) && in_another_database(scenario),
    },
];

/// Longer than any listpack's entry, and than a key that is stored inside its value.
const LONG: usize = 130;

/// The first second that a signed 32-bit number cannot count.
const YEAR_2038: UnixMs = UnixMs((1 << 31) * 1000);

/// A Unix time further than this from the scenario's clock is there for its size, and stays.
const NEAR: Span = Span::secs(20 * 365 * 86_400);

/// The variants of a case. Only a case that the engine models has a snapshot, and so has any.
pub fn of(case: &Case) -> impl Iterator<Item = Case> {
    VARIANTS.iter().filter(|_| !case.snapshots.is_empty()).filter_map(move |variant| {
        let mut scenario = case.scenario.clone();
        if !(variant.apply)(&mut scenario) {
            return None;
        }
        scenario.steps.iter_mut().for_each(|step| step.checks = None);
        scenario.errors_allowed = true;
        scenario.name = format!("{} ({})", scenario.name, variant.setting);
        scenario.tags.push("variant".to_owned());
        let (path, stem) = (case.path.clone(), format!("{}+{}", case.stem, variant.label));
        let varies = Some(case.id());
        Some(Case { scenario, path, stem, snapshots: Vec::new(), built_in: true, varies })
    })
}

/// Whether it is quick to run: it has one node, which keeps running, and changes only data.
fn is_plain(scenario: &Scenario) -> bool {
    scenario.setup.replicas == 0
        && scenario.setup.config.is_empty()
        && scenario.calls().all(|call| call.takes.is_none())
        && !uses(scenario, Flags::ADMIN | Flags::SCRIPT)
        && scenario.steps.iter().all(|step| !matches!(step.action, Action::Change(..)))
}

fn uses(scenario: &Scenario, flags: Flags) -> bool {
    scenario.calls().any(|call| commands::is(&call.args[0], flags))
}

fn roles(call: &Call) -> Vec<Option<Arg>> {
    commands::find(&call.args[0]).map(|command| command.roles(&call.args)).unwrap_or_default()
}

/// Offers each word that has a role for change.
fn rewrite(scenario: &mut Scenario, mut change: impl FnMut(Arg, &mut Bytes)) {
    for step in &mut scenario.steps {
        if let Action::Call(call) = &mut step.action {
            let words = roles(call).into_iter().zip(&mut call.args);
            words.for_each(|(role, word)| role.into_iter().for_each(|role| change(role, word)));
        }
    }
}

/// Another command on the same connection as a step's.
fn beside(step: &Step, words: &[&str]) -> Option<Step> {
    let args = words.iter().map(|&word| word.into()).collect();
    Some(Step {
        line: step.line,
        ..Action::Call(Call { args, ..step.action.call()?.clone() }).into()
    })
}

fn inside_transactions(scenario: &mut Scenario) -> bool {
    if !is_plain(scenario) || uses(scenario, Flags::TRANSACTION | Flags::BLOCKS) {
        return false;
    }
    // A refusal can abort a whole transaction, so a step that expects one has its own.
    let joins = |step: &Step| {
        let is_refused = step.checks.as_ref().is_some_and(|checks| checks.expects_error());
        step.action
            .call()
            .filter(|_| !is_refused && step.save.is_empty())
            .map(|it| it.client.clone())
    };
    let steps = std::mem::take(&mut scenario.steps);
    for run in steps.chunk_by(|a, b| joins(a).is_some() && joins(a) == joins(b)) {
        let around = |word| beside(&run[0], &[word]).filter(|_| run[0].save.is_empty());
        scenario
            .steps
            .extend(around("MULTI").into_iter().chain(run.to_vec()).chain(around("EXEC")));
    }
    true
}

fn inside_scripts(scenario: &mut Scenario) -> bool {
    let was_plain = is_plain(scenario);
    for step in &mut scenario.steps {
        if let Action::Call(call) = &mut step.action
            && let Some(wrapped) = wrap(&call.args, CallStyle::default())
        {
            // The command's own words come last.
            step.saved.iter_mut().for_each(|(place, _)| *place += wrapped.len() - call.args.len());
            call.args = wrapped;
        }
    }
    was_plain
}

fn with_long_words(scenario: &mut Scenario) -> bool {
    let is_number = |word: &Bytes| str::from_utf8(word).is_ok_and(|it| it.parse::<f64>().is_ok());
    rewrite(scenario, |role, word| {
        let is_name = matches!(role, Arg::Key | Arg::Field);
        if is_name || (matches!(role, Arg::Value | Arg::Member) && !is_number(word)) {
            *word = [&word[..], &[b'_'; LONG][word.len().min(LONG)..]].concat().into();
        }
    });
    is_plain(scenario)
}

fn in_large_encodings(scenario: &mut Scenario) -> bool {
    let restarts =
        scenario.steps.iter().any(|step| matches!(step.action, Action::Change(Change::Start, _)));
    let is_worth = is_plain(scenario)
        || (uses(scenario, Flags::EXPIRES_FIELDS) && !restarts && scenario.setup.config.is_empty());
    // Each setting costs round trips, so only those of the types that the case stores are given.
    let is_stored = |(name, _): &(String, String)| {
        let makers: &[&str] = match name.split('-').next() {
            Some("hash") => &["HSET", "HMSET", "HSETEX", "HSETNX", "HINCRBY"],
            Some("zset") => &["ZADD"],
            Some("set") => &["SADD"],
            _ => &["LPUSH", "RPUSH"],
        };
        scenario.calls().any(|call| makers.iter().any(|maker| call.args[0].is(maker)))
    };
    scenario.setup.config = lowered_thresholds(0).into_iter().filter(is_stored).collect();
    is_worth && !scenario.setup.config.is_empty()
}

/// A case that names databases stays where it is.
fn in_another_database(scenario: &mut Scenario) -> bool {
    if scenario.calls().any(|call| roles(call).contains(&Some(Arg::Db))) {
        return true;
    }
    let mut clients = HashSet::new();
    for step in std::mem::take(&mut scenario.steps) {
        let own = step.action.call().filter(|call| !call.args[0].is("INFO"));
        let is_first = own.is_some_and(|call| clients.insert(call.client.clone()));
        scenario.steps.extend(beside(&step, &["SELECT", "1"]).filter(|_| is_first));
        scenario.steps.push(step);
    }
    true
}

fn after_2038(scenario: &mut Scenario) -> bool {
    let start = scenario.setup.clock;
    let shift = Span::secs((YEAR_2038 - start).as_millis() / 1000 + 1);
    scenario.setup.clock += shift;
    rewrite(scenario, |role, word| {
        let unit = role.millis().filter(|_| role.is_absolute());
        let number = str::from_utf8(word).ok().and_then(|text| text.parse::<i64>().ok());
        if let Some((unit, number)) = unit.zip(number)
            && (start - NEAR..start + NEAR).contains(&UnixMs(number.saturating_mul(unit)))
        {
            *word = (number + shift.as_millis() / unit).into();
        }
    });
    let jumps_far = |step: &Step| matches!(step.action, Action::Jump { by, .. } | Action::Advance(by) if by > NEAR);
    is_plain(scenario) && start < YEAR_2038 && !scenario.steps.iter().any(jumps_far)
}

/// What a command leaves wrong in a server's books shows in its counters, or in a later sweep.
fn then_counted(scenario: &mut Scenario) -> bool {
    let is_worth = is_plain(scenario) && !uses(scenario, Flags::TRANSACTION);
    let line = scenario.steps.last().map_or(scenario.line, |step| step.line);
    let info = |section: &str| {
        let (client, args) = (Client("operator".into()), vec!["INFO".into(), section.into()]);
        Action::Call(Call { node: NodeId::PRIMARY, client, args, takes: None })
    };
    // A sweep is dear, and only fields have books of their own for it to go by.
    let sweeps = uses(scenario, Flags::EXPIRES_FIELDS);
    let sweep = sweeps.then(|| [info("keyspace"), Action::Advance(Span::secs(86_400))]);
    let actions = sweep.into_iter().flatten().chain([info("stats"), info("keyspace")]);
    scenario.steps.extend(actions.map(|action| Step { line, ..action.into() }));
    is_worth
        && scenario.setup.active_expiry != ActiveExpiry::Sampled
        && scenario.setup.clock < YEAR_2038
}
