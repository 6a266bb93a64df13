//! `COMMAND`: what can be sent, told from the engine's table and the hosted one.

use std::collections::BTreeMap;

use ttlsim_engine::commands::{self, Arg, Command};
use ttlsim_engine::{Bytes, Reply};

use super::Model;
use super::hosted::{Hosted, Outcome, command, error, other_subcommands, subcommand};
use crate::commands::serve::link::LinkId;

pub const COMMANDS: &[Hosted] = &[
    subcommand("COMMAND", "INFO", -2, info),
    subcommand("COMMAND", "COUNT", 2, |model, _, _| Ok(entries(model).len().into())),
    subcommand("COMMAND", "LIST", 2, |model, _, _| {
        Ok(entries(model).into_keys().collect::<Reply>().into())
    }),
    subcommand("COMMAND", "GETKEYS", -3, get_keys),
    // Told that there is no `COMMAND DOCS`, redis-cli falls back on the help that it carries.
    command("COMMAND", -1, |model, link, args| match args {
        [_] => info(model, link, args),
        _ => Ok(other_subcommands("COMMAND").run(model, link, args)),
    }),
];

/// Where a command's keys stand, as far as that is the same for every use of it.
#[derive(Default)]
struct Keys {
    first: i64,
    /// Counted from the end if it is negative.
    last: i64,
    step: i64,
    /// Whether other keys follow a count of them.
    movable: bool,
}

impl Keys {
    fn of(command: &Command) -> Self {
        let mut keys = Self::default();
        for (place, arg) in (1..).zip(command.syntax) {
            (keys.last, keys.step) = match arg {
                Arg::Key => (place, 1),
                Arg::Repeat(group @ [Arg::Key, ..]) => (-1, group.len() as i64),
                Arg::Counted([Arg::Key, ..]) => return Self { movable: true, ..keys },
                _ => continue,
            };
            if keys.first == 0 {
                keys.first = place;
            }
        }
        keys
    }
}

/// Each command's entry, by its name in lower case.
fn entries(model: &Model) -> BTreeMap<Bytes, Reply> {
    let hosted =
        model.hosted.commands().map(|row| entry(row.name, row.arity, false, Keys::default()));
    let modelled = commands::all().iter().filter(|command| command.exists_in(model.node.profile()));
    hosted.chain(modelled.map(|it| entry(it.name, it.arity, it.writes, Keys::of(it)))).collect()
}

fn entry(name: &str, arity: i8, writes: bool, keys: Keys) -> (Bytes, Reply) {
    let name = Bytes::from(name.to_ascii_lowercase());
    let reads = !writes && (keys.first > 0 || keys.movable);
    let flags = [("write", writes), ("readonly", reads), ("movablekeys", keys.movable)];
    let flags =
        flags.into_iter().filter(|(_, set)| *set).map(|(flag, _)| Reply::Status(flag.into()));
    let mut entry = vec![(&name).into(), i64::from(arity).into(), Reply::Set(flags.collect())];
    entry.extend([keys.first, keys.last, keys.step].map(Reply::Int));
    // Its ACL categories, tips, key specifications and subcommands.
    entry.extend(vec![Reply::Set(Vec::new()); 4]);
    (name, Reply::Array(entry))
}

fn info(model: &mut Model, _: LinkId, args: &[Bytes]) -> Outcome {
    let all = entries(model);
    let reply: Reply = match args.get(2..).unwrap_or_default() {
        [] => all.into_values().collect(),
        names => {
            names.iter().map(|name| all.get(&name.to_ascii_lowercase()[..]).cloned()).collect()
        }
    };
    Ok(reply.into())
}

fn get_keys(model: &mut Model, _: LinkId, args: &[Bytes]) -> Outcome {
    let (words, profile) = (&args[2..], model.node.profile());
    let command = commands::find(&words[0]).filter(|command| command.exists_in(profile));
    let command = command.ok_or_else(|| error("Invalid command specified"))?;
    if !command.takes(profile, words.len()) {
        return Err(error("Invalid number of arguments specified for command"));
    }
    match &command.keys(words)[..] {
        [] => Err(error("The command has no key arguments")),
        places => Ok(places.iter().map(|&place| &words[place]).collect::<Reply>().into()),
    }
}
