//! The command table. Each topic's module holds its rows, with their handlers beneath.
//!
//! A handler parses, then acts, and meets errors in the order that a server does: whether a bad
//! argument is noticed before or after a lookup decides whether a dead key is reclaimed.

mod aggregate;
mod bit_fields;
mod bit_ranges;
mod bits;
mod blocking;
mod compare;
mod counters;
mod databases;
mod dump;
mod expire;
mod field_access;
mod field_args;
mod field_timeouts;
mod files;
mod flags;
mod functions;
mod hashes;
mod increx;
mod inspection;
mod keys;
mod lcs;
mod lists;
mod members;
mod migrate;
mod payload;
mod pops;
mod ranges;
mod scan;
mod scripts;
mod server;
mod set;
mod sets;
mod sort;
mod sorted_sets;
pub(crate) mod streams;
mod strings;
mod syntax;
mod timeouts;
mod transactions;
mod unmodelled;

use std::fmt;
use std::sync::LazyLock;

pub use flags::Flags;
use hashbrown::HashTable;
pub use migrate::Peer;
pub use payload::{CHECKSUM, Reader, payload, portable_payload, rdb_types, string_payload};
pub(crate) use server::ping;
pub use streams::reads_stream_clock;
pub use syntax::Arg;

use crate::context::Context;
use crate::errors::{self, Fallible};
use crate::profile::releases::{self, Releases};
use crate::{Behaviour, Bytes, Profile};

const TOPICS: &[&[Command]] = &[
    expire::COMMANDS,
    set::COMMANDS,
    strings::COMMANDS,
    lcs::COMMANDS,
    counters::COMMANDS,
    increx::COMMANDS,
    compare::COMMANDS,
    bits::COMMANDS,
    bit_ranges::COMMANDS,
    bit_fields::COMMANDS,
    keys::COMMANDS,
    dump::COMMANDS,
    migrate::COMMANDS,
    scan::COMMANDS,
    databases::COMMANDS,
    lists::COMMANDS,
    sets::COMMANDS,
    sorted_sets::COMMANDS,
    ranges::COMMANDS,
    pops::COMMANDS,
    blocking::COMMANDS,
    members::COMMANDS,
    aggregate::COMMANDS,
    sort::COMMANDS,
    hashes::COMMANDS,
    field_timeouts::COMMANDS,
    field_access::COMMANDS,
    streams::entries::COMMANDS,
    streams::reads::COMMANDS,
    streams::groups::COMMANDS,
    streams::claims::COMMANDS,
    streams::reports::COMMANDS,
    transactions::COMMANDS,
    files::COMMANDS,
    scripts::COMMANDS,
    functions::COMMANDS,
    server::COMMANDS,
    inspection::COMMANDS,
];

pub(crate) type Handler = fn(&mut Context, &[Bytes]) -> Fallible;

/// How far the order within a reply is left open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Fixed,
    /// The items come in any order.
    Items,
    /// Names and values alternate, and the pairs come in any order.
    Pairs,
    /// A cursor, and then items in any order.
    Scan,
    /// A cursor, and then pairs in any order, or items if an option leaves the values out.
    PairScan,
    /// Items in any order, or pairs if an option adds the values.
    Sample,
    /// Items in any order, which are also propagated in any order.
    Pop,
}

/// When a command runs if the client is in a transaction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    Queued,
    AtOnce,
    /// Its handler refuses, unless the release refuses it earlier.
    NotNested,
    /// It is refused, unless the release queues it.
    Outside,
    /// It is refused in every release.
    Never,
}

/// A row of the command table.
#[derive(Clone, Copy)]
pub struct Command {
    /// In upper case.
    pub name: &'static str,
    /// How many words it takes, its name included; if negative, at least that many.
    pub arity: i8,
    /// Whether a read-only replica refuses it.
    pub writes: bool,
    pub flags: Flags,
    /// The unit of the times in its reply, if it answers with timeouts or deadlines.
    pub reply_unit: Option<Arg>,
    pub order: Order,
    /// What follows the name, in the release that accepts the most.
    pub syntax: &'static [Arg],
    releases: Releases,
    /// Without this behaviour the command takes no more than its least number of words.
    pub(crate) extended_by: Option<Behaviour>,
    pub(crate) timing: Timing,
    pub(crate) handler: Handler,
    /// The rows that take this one's place on a served node, those of subcommands first.
    pub(crate) served: &'static [Command],
}

pub(crate) const fn read(
    name: &'static str,
    arity: i8,
    syntax: &'static [Arg],
    handler: Handler,
) -> Command {
    Command {
        name,
        arity,
        writes: false,
        flags: Flags::empty(),
        reply_unit: None,
        order: Order::Fixed,
        syntax,
        releases: releases::ALL,
        extended_by: None,
        timing: Timing::Queued,
        handler,
        served: &[],
    }
}

const fn write(name: &'static str, arity: i8, syntax: &'static [Arg], handler: Handler) -> Command {
    Command { writes: true, ..read(name, arity, syntax, handler) }
}

impl Command {
    const fn only(self, releases: Releases) -> Self {
        Self { releases, ..self }
    }

    /// In Redis from this version on, and in Valkey.
    const fn since(self, major: u16, minor: u16) -> Self {
        self.only(releases::since(major, minor, 0))
    }

    pub(crate) const fn with(self, flags: Flags) -> Self {
        Self { flags: self.flags.union(flags), ..self }
    }

    const fn replies_in(self, unit: Arg) -> Self {
        Self { reply_unit: Some(unit), ..self }
    }

    const fn unordered(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// For a command whose reply is left to chance.
    const fn drawn(self, order: Order) -> Self {
        self.unordered(order).with(Flags::RANDOM)
    }

    const fn extended_by(self, behaviour: Behaviour) -> Self {
        Self { extended_by: Some(behaviour), ..self }
    }

    pub(crate) const fn timing(self, timing: Timing) -> Self {
        Self { timing, ..self }
    }

    /// The row that runs `args` on a served node, if it is not this one.
    #[inline]
    pub(crate) fn served_row(&self, args: &[Bytes]) -> Option<&'static Command> {
        self.served.iter().find(|row| match row.name.get(self.name.len() + 1..) {
            Some(subcommand) => args.get(1).is_some_and(|word| word.is(subcommand)),
            None => true,
        })
    }

    /// The name without its subcommand.
    fn base_name(&self) -> &'static str {
        self.name.split('|').next().unwrap_or(self.name)
    }

    /// Whether it has any of these flags.
    #[inline]
    pub fn is(&self, flags: Flags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether it reaches only the keys that it names, so that a key prefix keeps it from other data.
    /// A command that waits in every form is not safe either.
    pub fn is_safe_on_live_server(&self) -> bool {
        let unsafe_flags = Flags::UNMODELLED
            | Flags::SCRIPT
            | Flags::KEYSPACE
            | Flags::DATABASES
            | Flags::ADMIN
            | Flags::QUADRATIC
            | Flags::RANDOM;
        self.is(Flags::TRANSACTION)
            || !(self.is(unsafe_flags) || self.syntax.contains(&Arg::Timeout))
    }

    #[inline]
    pub fn exists_in(&self, profile: Profile) -> bool {
        profile.is_among(self.releases) || profile.is_fitted()
    }

    /// Whether the release lets this many words, the name included, through to the handler.
    #[inline]
    pub fn takes(&self, profile: Profile, words: usize) -> bool {
        let least = usize::from(self.arity.unsigned_abs());
        let is_open = || self.arity < 0 && self.extended_by.is_none_or(|b| profile.has(b));
        words == least || (words > least && is_open())
    }

    /// What each of `args` is, as far as they follow the syntax. `args[0]` is the name.
    pub fn roles(&self, args: &[Bytes]) -> Vec<Option<Arg>> {
        syntax::roles(self.syntax, args)
    }

    /// The shortest call of the command that has the `option`, if one is given and the grammar has
    /// it. `fill` gives a word for each argument that is not a token.
    pub fn simplest(&self, option: Option<&str>, mut fill: impl FnMut(Arg) -> Bytes) -> Vec<Bytes> {
        let mut words = vec![self.name.into()];
        syntax::spell(self.syntax, option, &mut fill, &mut words);
        words
    }

    /// The places of the keys in `args`.
    pub fn keys(&self, args: &[Bytes]) -> Vec<usize> {
        let roles = self.roles(args);
        (0..roles.len()).filter(|&place| roles[place] == Some(Arg::Key)).collect()
    }
}

impl fmt::Debug for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// Words that must come two by two.
fn pairs<'a>(cx: &mut Context, words: &'a [Bytes]) -> Fallible<&'a [[Bytes; 2]]> {
    match words.as_chunks() {
        (pairs, []) => Ok(pairs),
        _ if cx.name().starts_with("MSET") && cx.meets(Behaviour::BareCommandNames) => {
            Err(errors::err("wrong number of arguments for MSET"))
        }
        _ => Err(errors::arity(cx.name())),
    }
}

/// Every command that some release has, with the modelled ones first.
pub fn real() -> &'static [Command] {
    static REAL: LazyLock<Vec<Command>> = LazyLock::new(|| {
        // The commands on hashes are those that take a key and start with H.
        let modelled = TOPICS.concat().into_iter().map(|row| {
            match row.name.starts_with('H') && row.syntax.contains(&Arg::Key) {
                true => row.with(Flags::FIELDS),
                false => row,
            }
        });
        let mut rows: Vec<_> = modelled.chain(unmodelled::rows()).collect();
        for row in rows.iter_mut().filter(|row| scripts::is_barred(row)) {
            *row = row.with(Flags::NO_SCRIPT);
        }
        for topic in crate::server::TOPICS {
            for served in topic.chunk_by(|one, next| one.base_name() == next.base_name()) {
                let row = rows.iter_mut().find(|row| row.name == served[0].base_name());
                row.expect("a served command is a real one").served = served;
            }
        }
        rows
    });
    &REAL
}

/// Every modelled command.
pub fn all() -> &'static [Command] {
    &real()[..real().partition_point(|command| !command.is(Flags::UNMODELLED))]
}

/// The row of this name, in any case.
#[inline]
pub fn find_real(name: &[u8]) -> Option<&'static Command> {
    static BY_NAME: LazyLock<HashTable<&Command>> = LazyLock::new(|| {
        let mut table = HashTable::new();
        let hash = |command: &&Command| hash_ignoring_case(command.name.as_bytes());
        real().iter().for_each(|command| _ = table.insert_unique(hash(&command), command, hash));
        table
    });
    let is_it = |command: &&Command| name.eq_ignore_ascii_case(command.name.as_bytes());
    BY_NAME.find(hash_ignoring_case(name), is_it).copied()
}

/// The row of this name, if the command is modelled.
#[inline]
pub fn find(name: &[u8]) -> Option<&'static Command> {
    find_real(name).filter(|command| !command.is(Flags::UNMODELLED))
}

/// Whether the command of this name has any of the flags.
pub fn is(name: &[u8], flags: Flags) -> bool {
    find_real(name).is_some_and(|command| command.is(flags))
}

/// Whether a call may leave its client waiting. A read of streams does so only with `BLOCK`.
pub fn may_block(args: &[Bytes]) -> bool {
    find_real(&args[0]).is_some_and(|command| {
        command.is(Flags::BLOCKS)
            && (command.syntax.contains(&Arg::Timeout) || args.iter().any(|word| word.is("BLOCK")))
    })
}

#[inline]
fn hash_ignoring_case(name: &[u8]) -> u64 {
    let folded = name.iter().fold(0, |hash: u64, byte| hash.rotate_left(5) ^ u64::from(byte & 31));
    folded.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(26)
}
