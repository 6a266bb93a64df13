//! The table of commands that are answered here and not by the engine. Each topic's module holds its
//! rows, with their handlers beneath.

use ttlsim_engine::{Bytes, Profile, Protocol, Reply, commands};

use super::{Model, catalogue, config, connection, info, pubsub, transaction};
use crate::commands::serve::link::LinkId;
use crate::resp;

const TOPICS: [&[Hosted]; 6] = [
    connection::COMMANDS,
    transaction::COMMANDS,
    pubsub::COMMANDS,
    config::COMMANDS,
    info::COMMANDS,
    catalogue::COMMANDS,
];

pub enum Answer {
    Reply(Reply),
    /// What is not one reply, such as the confirmations of a `SUBSCRIBE`.
    Encoded(Vec<u8>),
}

impl Answer {
    #[inline]
    pub fn encode(self, protocol: Protocol, out: &mut Vec<u8>) {
        match self {
            Self::Reply(reply) => resp::encode(&reply, protocol, out),
            Self::Encoded(bytes) => out.extend(bytes),
        }
    }
}

impl<T: Into<Reply>> From<T> for Answer {
    fn from(reply: T) -> Self {
        Self::Reply(reply.into())
    }
}

/// An error is a reply too; `Err` is there for the `?`.
pub type Outcome = Result<Answer, Reply>;

type Handler = fn(&mut Model, LinkId, &[Bytes]) -> Outcome;

#[derive(Clone, Copy)]
pub struct Hosted {
    pub name: &'static str,
    /// With none, the row takes whatever an earlier row of its name does not.
    pub subcommand: Option<&'static str>,
    /// How many words it takes, its name included; if negative, at least that many.
    pub arity: i8,
    handler: Handler,
}

pub const fn command(name: &'static str, arity: i8, handler: Handler) -> Hosted {
    Hosted { name, subcommand: None, arity, handler }
}

pub const fn subcommand(
    name: &'static str,
    verb: &'static str,
    arity: i8,
    handler: Handler,
) -> Hosted {
    Hosted { name, subcommand: Some(verb), arity, handler }
}

/// The row for the subcommands of `name` that have none.
pub const fn other_subcommands(name: &'static str) -> Hosted {
    command(name, -2, |model, _, args| {
        Err(model.unmodelled(&args[0], Bytes::line(&args[..2]).to_string().to_ascii_uppercase()))
    })
}

impl Hosted {
    pub fn admit(&self, args: &[Bytes]) -> Result<(), Reply> {
        let least = usize::from(self.arity.unsigned_abs());
        if args.len() == least || (args.len() > least && self.arity < 0) {
            return Ok(());
        }
        Err(wrong_arity(&self.full_name()))
    }

    pub fn run(&self, model: &mut Model, link: LinkId, args: &[Bytes]) -> Answer {
        self.admit(args)
            .and_then(|()| (self.handler)(model, link, args))
            .unwrap_or_else(Answer::Reply)
    }

    /// As errors spell it: `client|id`.
    pub fn full_name(&self) -> String {
        let verb = self.subcommand.map(|verb| format!("|{verb}")).unwrap_or_default();
        format!("{}{verb}", self.name).to_ascii_lowercase()
    }
}

pub fn wrong_arity(name: &str) -> Reply {
    error(format_args!("wrong number of arguments for '{name}' command"))
}

pub fn error(text: impl std::fmt::Display) -> Reply {
    Reply::error(format!("ERR {text}"))
}

pub fn ok(_: &mut Model, _: LinkId, _: &[Bytes]) -> Outcome {
    Ok(Reply::ok().into())
}

/// The rows that a release has, by the length of their name. Every request is looked up here, and
/// most are for the engine.
pub struct Table(Vec<Vec<&'static Hosted>>);

impl Table {
    pub fn new(profile: Profile) -> Self {
        let mut by_length = Vec::new();
        for row in TOPICS.into_iter().flatten() {
            if commands::find_real(row.name.as_bytes()).is_some_and(|real| real.exists_in(profile))
            {
                by_length.resize_with(by_length.len().max(row.name.len() + 1), Vec::new);
                by_length[row.name.len()].push(row);
            }
        }
        Self(by_length)
    }

    #[inline]
    pub fn find(&self, args: &[Bytes]) -> Option<&'static Hosted> {
        let has_verb = |verb| args.get(1).is_some_and(|word| word.is(verb));
        let mut rows = self.0.get(args[0].len())?.iter().copied();
        rows.find(|row| args[0].is(row.name) && row.subcommand.is_none_or(has_verb))
    }

    /// One row for each name.
    pub fn commands(&self) -> impl Iterator<Item = &'static Hosted> {
        self.0.iter().flatten().copied().filter(|row| row.subcommand.is_none())
    }
}
