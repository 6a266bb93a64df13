//! The commands that a plan can use, and what each of them works on.

use ttlsim_engine::commands::{self, Arg, Command};
use ttlsim_engine::{Bytes, Effects, Node, Profile, Protocol, Reply, UnixMs};

use super::Plan;

/// A type of value, and how to make, grow and read one.
#[derive(Debug, PartialEq, Eq)]
pub struct Type {
    /// As `TYPE` answers.
    pub name: &'static str,
    pub maker: &'static str,
    /// What the maker takes after the key.
    pub element: &'static [Arg],
    /// A command that reads all of it, without the key.
    reader: &'static [&'static str],
    /// The command that counts a collection's elements.
    pub counter: Option<&'static str>,
}

impl Type {
    pub fn read(&self, key: &Bytes) -> Vec<Bytes> {
        let mut words: Vec<Bytes> = self.reader.iter().map(|&word| word.into()).collect();
        words.insert(1, key.clone());
        words
    }

    /// The simplest command that stores one under this key.
    pub fn make(&self, key: &Bytes) -> Vec<Bytes> {
        let ones = self.element.iter().map(|_| "1".into());
        [self.maker.into(), key.clone()].into_iter().chain(ones).collect()
    }
}

pub const STRING: &Type =
    &Type { name: "string", maker: "SET", element: &[Arg::Value], reader: &["GET"], counter: None };
pub const HASH: &Type = &Type {
    name: "hash",
    maker: "HSET",
    element: &[Arg::Field, Arg::Value],
    reader: &["HGETALL"],
    counter: Some("HLEN"),
};
pub const STREAM: &Type = &Type {
    name: "stream",
    maker: "XADD",
    element: &[Arg::NewId, Arg::Field, Arg::Value],
    reader: &["XRANGE", "-", "+"],
    counter: Some("XLEN"),
};
pub const TYPES: [&Type; 6] = [
    STRING,
    HASH,
    &Type {
        name: "list",
        maker: "RPUSH",
        element: &[Arg::Member],
        reader: &["LRANGE", "0", "-1"],
        counter: Some("LLEN"),
    },
    &Type {
        name: "set",
        maker: "SADD",
        element: &[Arg::Member],
        reader: &["SMEMBERS"],
        counter: Some("SCARD"),
    },
    &Type {
        name: "zset",
        maker: "ZADD",
        element: &[Arg::Score, Arg::Member],
        reader: &["ZRANGE", "0", "-1", "WITHSCORES"],
        counter: Some("ZCARD"),
    },
    STREAM,
];

#[derive(Clone, Debug)]
pub struct Known {
    pub command: &'static Command,
    /// The names of the types that it does not answer with `WRONGTYPE`.
    pub types: Vec<&'static str>,
}

impl Known {
    pub fn takes(&self, wanted: impl Fn(Arg) -> bool + Copy) -> bool {
        mentions(self.command.syntax, wanted)
    }
}

#[derive(Debug)]
pub struct Repertoire {
    pub known: Vec<Known>,
    /// Modelled commands that the release lacks.
    pub foreign: Vec<&'static Command>,
}

impl Repertoire {
    pub fn new(plan: &Plan) -> Self {
        let (mut known, mut foreign) = (Vec::new(), Vec::new());
        // `DEBUG SET-ACTIVE-EXPIRE` is the switch by which a real server is driven.
        // `TTL` is in every mix, so that no mix is empty.
        let is_wanted = |name| name == "TTL" || (name != "DEBUG" && !plan.excludes(name));
        for command in commands::all().iter().filter(|command| is_wanted(command.name)) {
            if !command.exists_in(plan.profile) {
                foreign.extend((plan.peer.is_none() && plan.law.is_none()).then_some(command));
            } else if plan.peer.is_none_or(|peer| command.exists_in(peer))
                && plan.law.is_none_or(|law| law.admits(command))
            {
                let types = TYPES.iter().filter(|of| accepts(plan.profile, command, of));
                known.push(Known { command, types: types.map(|of| of.name).collect() });
            }
        }
        Self { known, foreign }
    }

    pub fn find(&self, name: &str) -> Option<&Known> {
        self.known.iter().find(|known| known.command.name == name)
    }
}

pub fn is_time(arg: Arg) -> bool {
    matches!(arg, Arg::Seconds | Arg::Millis | Arg::UnixSeconds | Arg::UnixMillis)
}

fn mentions(syntax: &[Arg], wanted: impl Fn(Arg) -> bool + Copy) -> bool {
    syntax.iter().any(|&arg| match arg {
        Arg::Seq(inner)
        | Arg::Optional(inner)
        | Arg::OneOf(inner)
        | Arg::Options(inner)
        | Arg::Repeat(inner)
        | Arg::Columns(inner)
        | Arg::Counted(inner) => mentions(inner, wanted),
        _ => wanted(arg),
    })
}

/// Asks the engine, so that the table need not say.
fn accepts(profile: Profile, command: &Command, of: &Type) -> bool {
    let make = of.make(&"1".into());
    let reply = last_reply(profile, &[make, command.simplest(None, |_| "1".into())]);
    !matches!(reply, Reply::Error(text) if text.starts_with(b"WRONGTYPE"))
}

/// What an empty node answers to the last of these commands.
pub fn last_reply(profile: Profile, commands: &[Vec<Bytes>]) -> Reply {
    let mut node = Node::new(profile, 0);
    let client = node.connect(Protocol::Resp2);
    let effects = &mut Effects::default();
    commands.iter().fold(Reply::Nil, |_, args| node.execute(UnixMs(0), client, args, effects))
}

pub fn field_ttl(key: &Bytes, field: &Bytes) -> Vec<Bytes> {
    vec!["HPTTL".into(), key.clone(), "FIELDS".into(), "1".into(), field.clone()]
}
