//! The top level of a scenario.

use std::collections::HashSet;

use ttlsim_engine::UnixMs;

use super::names::{self, Extensions};
use super::tree::{Fault, Node, Source, brief};
use super::{MAX_REPLICAS, steps};
use crate::scenario::requires::Requires;
use crate::scenario::topology::CLOCK_RANGE;
use crate::scenario::{Choice, Scenario, Step};

pub const KEYS: &[&str] = &[
    "name",
    "description",
    "tags",
    "requires",
    "clock",
    "active_expiry",
    "seed",
    "replicas",
    "persistence",
    "protocol",
    "config",
    "extensions",
    "errors",
    "left_out",
    "steps",
];

#[derive(Clone, Copy, PartialEq)]
enum Errors {
    Allowed,
    Fail,
}

impl Choice for Errors {
    const WORDS: &[(&str, Self)] = &[("allowed", Self::Allowed), ("fail", Self::Fail)];
}

pub fn scenario(document: &Node, source: &Source) -> Result<Scenario, Fault> {
    const WANTED: &str = "a scenario (a map with `steps`)";
    if let (Some(_), None) = document.map(WANTED).map(|map| (map.get("start"), map.get("steps")))? {
        return Err(document.fault(
            "this has `start` and no `steps`, so it is a target file: give it to --target, and keep \
             it out of folders of scenarios",
        ));
    }
    let fields = document.fields(WANTED, KEYS)?;
    let mut scenario = Scenario { line: source.line_of(document.place), ..Scenario::default() };
    let extensions = fields.get("extensions").map(extensions).transpose()?.unwrap_or_default();
    let setup = &mut scenario.setup;
    for (key, _, value) in fields.iter() {
        match key {
            "name" | "description" | "tags" if value.is_blank() => {}
            "name" => scenario.name = one_line(value.spelling("a name")?),
            "description" => scenario.description = value.spelling("text")?.to_owned(),
            "tags" => {
                let tags =
                    value.one_or_more().iter().map(|tag| tag.spelling("a tag").map(one_line));
                scenario.tags = tags.collect::<Result<_, _>>()?;
            }
            "left_out" => {
                let all =
                    value.one_or_more().iter().map(|what| what.spelling("text").map(one_line));
                scenario.left_out = all.collect::<Result<_, _>>()?;
            }
            "requires" => scenario.requires = requires(value)?,
            "errors" => scenario.errors_allowed = value.choice::<Errors>()? == Errors::Allowed,
            "clock" => setup.clock = clock(value)?,
            "active_expiry" => setup.active_expiry = value.choice()?,
            "seed" => setup.seed = value.parse("a whole number")?,
            "replicas" => setup.replicas = replicas(value)?,
            "persistence" => setup.persistence = value.choice()?,
            "protocol" => setup.protocol = value.choice()?,
            "config" => setup.config = config(value, &extensions)?,
            _ => {}
        }
    }
    let list = fields.get("steps").ok_or_else(|| document.fault("the scenario has no `steps`"))?;
    scenario.steps = steps::steps(list, &scenario.setup, &extensions, source)?;
    // A step that expects an error may be asking how an unknown command is refused.
    let is_used = |name: &str, step: &Step| {
        step.action.call().is_some_and(|call| call.args[0].is(name))
            && !step.checks.as_ref().is_some_and(|checks| checks.expects_error())
    };
    let is_own = |name: &&String| {
        !names::is_command(&name.as_str().into())
            && scenario.steps.iter().any(|it| is_used(name, it))
    };
    scenario.own_commands =
        extensions.0.iter().filter(is_own).map(|it| it.to_uppercase()).collect();
    Ok(scenario)
}

/// Names are printed in reports, where a line break or a terminal escape would forge output.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ").trim().to_owned()
}

fn requires(value: &Node) -> Result<Requires, Fault> {
    let read = |item: &Node| item.spelling("a requirement")?.parse().map_err(|why| item.fault(why));
    let requires = Requires(value.one_or_more().iter().map(read).collect::<Result<_, Fault>>()?);
    requires.check_ranges().map_err(|why| value.fault(why))?;
    Ok(requires)
}

fn extensions(value: &Node) -> Result<Extensions, Fault> {
    let names =
        value.one_or_more().iter().map(|name| name.spelling("a name").map(str::to_lowercase));
    names.collect::<Result<_, _>>().map(Extensions)
}

fn clock(value: &Node) -> Result<UnixMs, Fault> {
    const WANTED: &str = "Unix milliseconds between the years 1970 and 2255";
    let clock = UnixMs(value.parse(WANTED)?);
    if CLOCK_RANGE.contains(&clock) { Ok(clock) } else { Err(value.unexpected(WANTED)) }
}

fn replicas(value: &Node) -> Result<u8, Fault> {
    let wanted = format!("a number of replicas from 0 to {MAX_REPLICAS}");
    let count = value.parse(&wanted)?;
    if count <= MAX_REPLICAS { Ok(count) } else { Err(value.unexpected(&wanted)) }
}

fn config(value: &Node, extensions: &Extensions) -> Result<Vec<(String, String)>, Fault> {
    let mut seen = HashSet::new();
    let setting = |(name, key, value): (&str, &Node, &Node)| {
        if name.is_empty()
            || !name.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.".contains(&b))
        {
            return Err(key.unexpected("the name of a server setting"));
        }
        let (name, value) = (name.to_ascii_lowercase(), &value.literal("a setting's value")?.text);
        if !seen.insert(name.clone()) {
            return Err(key.fault(format!("duplicate key `{}`", brief(&name))));
        }
        let typo = names::in_setting(name.as_bytes(), value.as_bytes());
        extensions.refuse(typo).map_err(|why| key.fault(why))?;
        Ok((name, value.to_string()))
    };
    value.map("a map of server settings")?.iter().map(setting).collect()
}
