//! `COMMAND`: what can be sent, read from the command table.

use std::collections::BTreeMap;

use super::{other_subcommand, served};
use crate::commands::{self, Arg, Command, Flags};
use crate::context::Context;
use crate::errors::{Fallible, err};
use crate::{Bytes, Profile, Reply};

pub const COMMANDS: &[Command] = &[
    served("COMMAND|INFO", -2, info),
    served("COMMAND|COUNT", 2, |cx, _| Ok(entries(cx.node.profile).len().into())),
    served("COMMAND|LIST", 2, |cx, _| Ok(entries(cx.node.profile).into_keys().collect())),
    served("COMMAND|GETKEYS", -3, get_keys),
    // Told that there is no `COMMAND DOCS`, redis-cli falls back on the help that it carries.
    served("COMMAND", -1, |cx, args| {
        if args.len() == 1 { info(cx, args) } else { other_subcommand(cx, args) }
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
                Arg::Timeout if keys.last == -1 => (-2, keys.step),
                Arg::Counted([Arg::Key, ..]) => return Self { movable: true, ..keys },
                // The keys of a subcommand are not the command's.
                Arg::Token(_) if place == 1 => break,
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
fn entries(profile: Profile) -> BTreeMap<Bytes, Reply> {
    let rows = commands::real().iter().filter(|row| row.exists_in(profile));
    let rows = rows
        .filter_map(|row| if row.is(Flags::UNMODELLED) { row.served.last() } else { Some(row) });
    rows.map(entry).collect()
}

fn entry(command: &Command) -> (Bytes, Reply) {
    let (Command { arity, writes, .. }, keys) = (*command, Keys::of(command));
    let name = Bytes::from(command.name.to_ascii_lowercase());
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

fn info(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let all = entries(cx.node.profile);
    Ok(match args.get(2..).unwrap_or_default() {
        [] => all.into_values().collect(),
        names => {
            names.iter().map(|name| all.get(&name.to_ascii_lowercase()[..]).cloned()).collect()
        }
    })
}

fn get_keys(cx: &mut Context, args: &[Bytes]) -> Fallible {
    let (words, profile) = (&args[2..], cx.node.profile);
    let command = commands::find(&words[0]).filter(|command| command.exists_in(profile));
    let command = command.ok_or_else(|| err("Invalid command specified"))?;
    if !command.takes(profile, words.len()) {
        return Err(err("Invalid number of arguments specified for command"));
    }
    match &command.keys(words)[..] {
        [] => Err(err("The command has no key arguments")),
        places => Ok(places.iter().map(|&place| &words[place]).collect()),
    }
}
