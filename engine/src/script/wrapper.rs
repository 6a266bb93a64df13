//! The scripts that only run the command in their `ARGV` and return its reply.
//!
//! Their result is as unordered or as random as that command's, and no more. So they are modelled
//! where another script that called the command would not be.

use crate::numbers::parse_int;
use crate::{Bytes, Protocol};

/// How a script calls a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CallStyle {
    /// With `redis.pcall`, which returns an error as it is, and not with `redis.call`.
    pub is_protected: bool,
    /// What the script passes to `redis.setresp` first.
    pub protocol: Protocol,
}

const SOURCES: [(bool, Protocol, &str); 4] = [
    (false, Protocol::Resp2, "return redis.call(unpack(ARGV))"),
    (true, Protocol::Resp2, "return redis.pcall(unpack(ARGV))"),
    (false, Protocol::Resp3, "redis.setresp(3) return redis.call(unpack(ARGV))"),
    (true, Protocol::Resp3, "redis.setresp(3) return redis.pcall(unpack(ARGV))"),
];

impl CallStyle {
    pub fn source(self) -> &'static str {
        let row = SOURCES.iter().find(|row| (row.0, row.1) == (self.is_protected, self.protocol));
        row.expect("each style has a row").2
    }
}

/// A command that is sent inside such a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wrapped<'a> {
    pub style: CallStyle,
    /// Its words, of which there is at least one.
    pub command: &'a [Bytes],
}

impl<'a> Wrapped<'a> {
    /// Recognises an `EVAL` or `EVAL_RO` of such a script.
    pub fn parse(args: &'a [Bytes]) -> Option<Self> {
        let [name, source, keys, rest @ ..] = args else { return None };
        if !name.is("EVAL") && !name.is("EVAL_RO") {
            return None;
        }
        let &(is_protected, protocol, _) =
            SOURCES.iter().find(|it| it.2.as_bytes() == &**source)?;
        let command = rest.get(usize::try_from(parse_int(keys)?).ok()?..)?;
        (!command.is_empty())
            .then_some(Self { style: CallStyle { is_protected, protocol }, command })
    }
}
