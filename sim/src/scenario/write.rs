//! Scenarios back to YAML, one step a line, as a person would write them.

use std::fmt::Write;

use ttlsim_engine::{Bytes, Db, Event};

use super::action::{Action, Change, NodeId};
use super::checks::Stream;
use super::expect::Expect;
use super::part::{Part, Save};
use super::{Choice, Scenario, Setup, Step, read};

/// A file that reads back as the same scenario.
pub fn scenario(scenario: &Scenario) -> String {
    let mut text = header(scenario);
    text.extend(scenario.steps.iter().map(step));
    text
}

/// Everything up to and including the `steps:` line. Defaults are left out.
pub fn header(scenario: &Scenario) -> String {
    let (setup, default) = (&scenario.setup, Setup::default());
    let config = setup.config.iter().map(|(name, value)| format!("{name}: {}", scalar(value)));
    let extensions = read::extensions(scenario);
    let fields = [
        ("name", !scenario.name.is_empty(), scalar(&scenario.name)),
        ("description", !scenario.description.is_empty(), scalar(&scenario.description)),
        ("tags", !scenario.tags.is_empty(), list(&scenario.tags)),
        ("requires", !scenario.requires.0.is_empty(), list(&scenario.requires.0)),
        ("clock", setup.clock != default.clock, setup.clock.to_string()),
        (
            "active_expiry",
            setup.active_expiry != default.active_expiry,
            setup.active_expiry.word().into(),
        ),
        ("seed", setup.seed != default.seed, setup.seed.to_string()),
        ("replicas", setup.replicas != default.replicas, setup.replicas.to_string()),
        ("persistence", setup.persistence != default.persistence, setup.persistence.word().into()),
        ("protocol", setup.protocol != default.protocol, setup.protocol.word().into()),
        ("config", !setup.config.is_empty(), format!("{{{}}}", joined(config))),
        ("extensions", !extensions.is_empty(), list(&extensions)),
        ("errors", scenario.errors_allowed, "allowed".into()),
        ("left_out", !scenario.left_out.is_empty(), list(&scenario.left_out)),
    ];
    let given = fields.into_iter().filter(|(_, given, _)| *given);
    given.map(|(key, _, value)| format!("{key}: {value}\n")).collect::<String>() + "steps:\n"
}

/// One item of `steps`, with its indent and newline.
pub fn step(step: &Step) -> String {
    let mut fields = vec![match &step.action {
        Action::Call(call) => ("cmd", command(&call.args, &step.saved)),
        Action::Advance(span) => ("advance", span.to_string()),
        Action::Jump { by, .. } => ("jump", by.to_string()),
        Action::Change(change @ Change::Follow(node), _) | Action::Change(change, node) => {
            (change.key(), node.to_string())
        }
    }];
    let node = match &step.action {
        Action::Call(call) => Some(call.node).filter(|&node| node != NodeId::PRIMARY),
        Action::Jump { node, .. } => *node,
        Action::Change(Change::Follow(_), node) => Some(*node),
        _ => step.checks.as_ref().and_then(|checks| checks.node),
    };
    fields.extend(node.map(|node| ("node", node.to_string())));
    let client = step.action.call().map(|call| &call.client.0).filter(|name| !name.is_empty());
    fields.extend(client.map(|name| ("client", bytes(name))));
    let takes = step.action.call().and_then(|call| call.takes);
    fields.extend(takes.map(|takes| ("takes", takes.span.to_string())));
    fields.extend((!step.save.is_empty()).then(|| ("save", saves(&step.save))));
    if let Some(checks) = &step.checks {
        fields.extend(checks.reply.as_ref().map(|reply| match reply {
            Expect::Error(start) => ("error", bytes(start)),
            _ => ("expect", expect(reply)),
        }));
        fields.extend(checks.pushes.as_deref().map(|all| ("pushes", pushes(all))));
        fields.extend(checks.events.as_deref().map(|all| ("events", events(all))));
        fields.extend(checks.propagates.as_ref().map(|all| ("propagates", stream(all))));
    }
    match &fields[..] {
        [("cmd", line)] if step.saved.is_empty() => format!("  - {line}\n"),
        [(key, value)] => format!("  - {key}: {value}\n"),
        _ => format!("  - {{{}}}\n", joined(fields.iter().map(|(k, v)| format!("{k}: {v}")))),
    }
}

/// Only a command with kept replies needs the list form.
fn command(args: &[Bytes], saved: &[(usize, String)]) -> String {
    if saved.is_empty() {
        return scalar(&Bytes::line(args).to_string());
    }
    let arg = |(at, arg)| match saved.iter().find(|(position, _)| *position == at) {
        Some((_, name)) => format!("{{saved: {}}}", scalar(name)),
        None => bytes(arg),
    };
    format!("[{}]", joined(args.iter().enumerate().map(arg)))
}

fn saves(all: &[Save]) -> String {
    let part = |part: &Part| match part {
        Part::Item(place) => place.to_string(),
        // Without quotes a number would name an item.
        Part::Field(name) => double_quoted(name),
    };
    let entry =
        |save: &Save| format!("{}: [{}]", scalar(&save.name), joined(save.path.iter().map(part)));
    match all {
        [whole] if whole.path.is_empty() => scalar(&whole.name),
        _ => format!("{{{}}}", joined(all.iter().map(entry))),
    }
}

pub fn expect(expected: &Expect) -> String {
    let all = |items: &[Expect]| format!("[{}]", joined(items.iter().map(expect)));
    match expected {
        Expect::Scalar(text) => bytes(text),
        Expect::Nil => "null".to_owned(),
        Expect::List(items) => all(items),
        Expect::Int(number) => format!("{{int: {number}}}"),
        Expect::Text(text) => format!("{{text: {}}}", bytes(text)),
        Expect::Error(start) => format!("{{error: {}}}", bytes(start)),
        Expect::Between(low, high) => format!("{{between: [{low}, {high}]}}"),
        Expect::OneOf(options) => format!("{{one_of: {}}}", all(options)),
        Expect::Exactly(text) => format!("{{exactly: {}}}", scalar(text)),
        Expect::Saved(name) => format!("{{saved: {}}}", scalar(name)),
        Expect::Field(name, value) => format!("{{field: [{}, {}]}}", bytes(name), expect(value)),
    }
}

pub fn pushes(pushes: &[Vec<Bytes>]) -> String {
    list(&Vec::from_iter(pushes.iter().map(|words| Bytes::line(words))))
}

pub fn events(events: &[Event]) -> String {
    list(events)
}

pub fn stream(stream: &Stream) -> String {
    let (mut lines, mut selected) = (Vec::new(), None::<Db>);
    for command in &stream.commands {
        let brackets = command.args[0].is("MULTI") || command.args[0].is("EXEC");
        if stream.pins_databases && !brackets && selected.replace(command.db) != Some(command.db) {
            lines.push(format!("SELECT {}", command.db));
        }
        lines.push(command.to_string());
    }
    list(&lines)
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(", ")
}

fn list(items: &[impl ToString]) -> String {
    format!("[{}]", joined(items.iter().map(|item| scalar(&item.to_string()))))
}

fn bytes(text: &Bytes) -> String {
    str::from_utf8(text).map_or_else(|_| double_quoted(text), scalar)
}

/// Text as a one-line YAML scalar that is safe inside brackets, quoted only if it has to be.
pub fn scalar(text: &str) -> String {
    let word = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" :")
        && text.bytes().all(|b| b.is_ascii_alphanumeric() || b" _-./()+*=<>:$".contains(&b))
        && !["null", "true", "false"].iter().any(|special| text.eq_ignore_ascii_case(special));
    if word || text.parse().is_ok_and(|number: i64| number.to_string() == text) {
        return text.to_owned();
    }
    if text.chars().all(is_printable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    double_quoted(text.as_bytes())
}

fn is_printable(c: char) -> bool {
    c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric()
}

fn double_quoted(text: &[u8]) -> String {
    let mut quoted = String::from('"');
    for chunk in text.utf8_chunks() {
        for c in chunk.valid().chars() {
            let _ = match c {
                '"' | '\\' => write!(quoted, "\\{c}"),
                '\n' => write!(quoted, "\\n"),
                _ if is_printable(c) => write!(quoted, "{c}"),
                _ if c.is_ascii() => write!(quoted, "\\x{:02x}", u32::from(c)),
                _ => write!(quoted, "\\U{:08x}", u32::from(c)),
            };
        }
        quoted.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    quoted + "\""
}
