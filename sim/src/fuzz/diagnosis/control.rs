//! The control experiment: the same steps with no timeout.
//!
//! A volatile key or field becomes a permanent one, and one that dies is deleted at that moment. If
//! a difference stays, expiry is not to blame.

use ttlsim_engine::commands::{self, Arg, Command, Flags};
use ttlsim_engine::{Bytes, Db, EntryView, Profile, Value};

use crate::fuzz::generate::guide::Guide;
use crate::fuzz::shrink::distinct_words;
use crate::scenario::action::{Action, Call, Client, NodeId};
use crate::scenario::wrapper::unwrapped;
use crate::scenario::{ActiveExpiry, Scenario, Setup, Step};

const OPTIONS_WITH_TIME: [&str; 4] = ["EX", "PX", "EXAT", "PXAT"];
const OPTIONS_ON_TIMEOUTS: [&str; 4] = ["KEEPTTL", "PERSIST", "ABSTTL", "ENX"];

/// The scenario with no timeouts. There is none if `subject`, the command that differs in its last
/// step, is nothing without them, or if a script may set them.
pub fn without_timeouts(scenario: &Scenario, profile: Profile, subject: &str) -> Option<Scenario> {
    let subject = commands::find(subject.as_bytes());
    let is_probe = subject.is_some_and(|command| command.name.ends_with("PTTL"));
    // A transcript keeps only the fields of `INFO` that count timeouts.
    let is_counter = subject.is_some_and(|command| command.name == "INFO");
    if is_counter || (subject.is_some_and(is_about_timeouts) && !is_probe) {
        return None;
    }
    let mut calls = scenario.steps.iter().filter_map(|step| step.action.call());
    if calls.any(|call| commands::is(&unwrapped(&call.args)[0], Flags::SCRIPT)) {
        return None;
    }
    let mut control = Scenario { steps: Vec::new(), ..scenario.clone() };
    let [mut timed, mut plain] =
        [Guide::new(profile, scenario).ok()?, Guide::new(profile, scenario).ok()?];
    let fields = distinct_words(scenario, Arg::Field);
    let (last, earlier) = scenario.steps.split_last()?;
    for step in earlier {
        let events = timed.pass(step).ok()?.events;
        if let Some(step) = stripped(step) {
            plain.pass(&step).ok()?;
            control.steps.push(step);
        }
        // Looking for what has died takes a pass over every key.
        let removes = |name: &Bytes| name.ends_with(b"del") || name.ends_with(b"expired");
        if step.action.call().is_some()
            && !timed.has_due(NodeId::PRIMARY)
            && !events.iter().any(|(_, event)| removes(&event.name))
        {
            continue;
        }
        for step in deletions(&timed, &plain, &fields) {
            plain.pass(&step).ok()?;
            control.steps.push(step);
        }
    }
    control.steps.push(if is_probe { last.clone() } else { stripped(last)? });
    // With no timeout before it, `PTTL` of a key that was never written is wrong by itself.
    (!is_probe || !earlier.is_empty()).then_some(control)
}

/// Whether the command only sets, clears or reads a timeout.
fn is_about_timeouts(command: &Command) -> bool {
    let takes_time = command.syntax.iter().any(|arg| arg.millis().is_some());
    let stores = command.syntax.iter().any(|arg| matches!(arg, Arg::Value | Arg::Payload));
    (takes_time && !stores) || command.reply_unit.is_some() || command.name.ends_with("PERSIST")
}

/// The step without its timeout, if anything is left.
fn stripped(step: &Step) -> Option<Step> {
    let mut step = step.clone();
    let Action::Call(Call { args, .. }) = &mut step.action else { return Some(step) };
    let head = Vec::from_iter(args.drain(..args.len() - unwrapped(args).len()));
    strip(args)?;
    args.splice(..0, head);
    Some(step)
}

fn strip(args: &mut Vec<Bytes>) -> Option<()> {
    let Some(command) = commands::find(&args[0]) else { return Some(()) };
    match command.name {
        _ if is_about_timeouts(command) => return None,
        "SETEX" | "PSETEX" if args.len() > 2 => {
            args[0] = "SET".into();
            args.remove(2);
        }
        "RESTORE" if args.len() > 2 => args[2] = 0.into(),
        _ => {}
    }
    let is_in = |word: &Bytes, options: &[&str]| options.iter().any(|option| word.is(option));
    while let Some(at) = (2..args.len()).find(|&at| is_in(&args[at], &OPTIONS_WITH_TIME)) {
        args.drain(at..args.len().min(at + 2));
    }
    let mut place = 0..;
    args.retain(|word| place.next() < Some(2) || !is_in(word, &OPTIONS_ON_TIMEOUTS));
    Some(())
}

/// The steps that remove from `plain` what is dead or gone in `timed`.
fn deletions(timed: &Guide, plain: &Guide, fields: &[&Bytes]) -> Vec<Step> {
    let (node, mut commands) = (NodeId::PRIMARY, Vec::new());
    if !plain.topology().node(node).running {
        return Vec::new();
    }
    let is_alive = |deadline: Option<_>| deadline.is_none_or(|at| at >= timed.now(node));
    let field_of = |entry: &EntryView, name: &Bytes| match entry.value {
        Value::Hash(hash) => hash.get(name).map(|field| field.deadline),
        _ => None,
    };
    let live = timed.entries(node).filter(|entry| is_alive(entry.deadline));
    let live: std::collections::BTreeMap<_, _> = live.map(|one| ((one.db, one.key), one)).collect();
    for entry in plain.entries(node) {
        let deletion: Vec<Bytes> = match live.get(&(entry.db, entry.key)) {
            None => vec!["DEL".into(), entry.key.clone()],
            Some(twin) => {
                let has_died = |name: &&&Bytes| {
                    field_of(&entry, name).is_some() && !field_of(twin, name).is_some_and(is_alive)
                };
                let dead = fields.iter().filter(has_died).map(|&name| name.clone());
                ["HDEL".into(), entry.key.clone()].into_iter().chain(dead).collect()
            }
        };
        if deletion.len() > 2 || deletion[0].is("DEL") {
            let select =
                |db: Db| (entry.db != Db(0)).then(|| vec!["SELECT".into(), db.to_string().into()]);
            commands.extend(select(entry.db).into_iter().chain([deletion]).chain(select(Db(0))));
        }
    }
    let call = |args| {
        Action::Call(Call { node, client: Client("control".into()), args, takes: None }).into()
    };
    commands.into_iter().map(call).collect()
}

/// Whether the last step comes across something dead, or is one in which time passes.
pub fn meets_dead(scenario: &Scenario) -> bool {
    let Some((last, earlier)) = scenario.steps.split_last() else { return false };
    // A server's own cycle may have left what the engine's would have reclaimed.
    let setup = Setup { active_expiry: ActiveExpiry::Off, ..scenario.setup.clone() };
    let idle = Scenario { setup, ..Scenario::default() };
    let Ok(mut guide) = Guide::new(Profile::default().fitted(), &idle) else { return false };
    earlier.iter().all(|step| guide.pass(step).is_ok())
        && (last.action.call().is_none() || guide.has_dead())
}

/// Whether a text has the name of a command or an option that is about time.
pub fn is_timely(text: impl AsRef<[u8]>) -> bool {
    text.as_ref().split(|byte| !byte.is_ascii_alphabetic()).any(|word| {
        let is_option = |option: &&str| word.eq_ignore_ascii_case(option.as_bytes());
        OPTIONS_WITH_TIME.iter().chain(&OPTIONS_ON_TIMEOUTS).any(is_option)
            || commands::find(word).is_some_and(|command| {
                is_about_timeouts(command)
                    || command.is(Flags::EXPIRES_FIELDS)
                    || command.syntax.iter().any(|arg| arg.millis().is_some())
            })
    })
}

/// The first step that is about time, judging by its words alone, those of scripts included.
pub fn first_about_time(scenario: &Scenario) -> Option<usize> {
    scenario.steps.iter().position(|step| match &step.action {
        Action::Call(call) => call.args.iter().any(|word| is_timely(&word[..])),
        action => !matches!(action, Action::Change(..)),
    })
}
