//! The grammar of a command's arguments, for tools that write commands or take them apart.
//!
//! Handlers do not parse by it: they must meet a server's errors in a server's order.

use crate::Bytes;
use crate::numbers::parse_int;

/// One argument, or a group of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arg {
    Key,
    /// A string's or a field's value.
    Value,
    /// An element of a list, set or sorted set.
    Member,
    Field,
    Int,
    /// A place in a string or a sequence, from the end if it is negative.
    Index,
    /// How many.
    Count,
    /// A byte or a bit of a string, which grows to reach it.
    Offset,
    Bit,
    /// The sign and size of an integer in a string: `u8`, `i16`.
    Width,
    Float,
    Score,
    /// One end of a range of scores: `1.5`, `(1.5`, `-inf`.
    ScoreBound,
    /// One end of a range of members: `[a`, `(a`, `-`.
    LexBound,
    /// The id of a stream's entry.
    Id,
    /// The id for a new entry, which may be `*`.
    NewId,
    /// One end of a range of ids: `5-1`, `(5`, `+`.
    IdBound,
    Group,
    Consumer,
    /// How many milliseconds a pending entry has been idle.
    Idle,
    Seconds,
    Millis,
    UnixSeconds,
    UnixMillis,
    /// How many seconds a command may block, with any fraction. Zero stands for no limit.
    Timeout,
    /// The same in whole milliseconds.
    TimeoutMillis,
    Db,
    Cursor,
    /// A glob.
    Pattern,
    /// `SORT`'s way to name keys: `weight_*`, `hash_*->field`, `#`.
    KeyPattern,
    /// What `DUMP` gave.
    Payload,
    /// What `DIGEST` gave.
    Digest,
    /// A Lua script.
    Source,
    /// The SHA-1 of a script.
    Sha,
    /// The code of a library of functions.
    Library,
    /// The name of a function, or of its library.
    Function,
    Token(&'static str),
    /// All of these, in order.
    Seq(&'static [Arg]),
    /// All of these in order, or none.
    Optional(&'static [Arg]),
    OneOf(&'static [Arg]),
    /// Any of these, in any order. Each starts with a token.
    Options(&'static [Arg]),
    /// All of these in order, once or more.
    Repeat(&'static [Arg]),
    /// A number, and then all of these that many times. The number's role is this group.
    Counted(&'static [Arg]),
    /// The rest of the words: the first of these once or more, then each other one as many times.
    Columns(&'static [Arg]),
}

/// Labels words by a grammar, as far as they follow it.
struct Labeller<'a> {
    words: &'a [Bytes],
    roles: Vec<Option<Arg>>,
}

/// The role of each word. The command's name, and words that fit nowhere, have none.
pub(super) fn roles(syntax: &[Arg], words: &[Bytes]) -> Vec<Option<Arg>> {
    let mut labeller = Labeller { words, roles: vec![None] };
    for &arg in syntax {
        if !labeller.take(arg) {
            labeller.roles.push(None);
        }
    }
    // Some releases take a command's options in any place.
    while labeller.roles.len() < words.len() {
        let mut options = syntax.iter().filter(|arg| matches!(arg, Arg::Options(_)));
        if !options.any(|arg| labeller.advances(&[*arg])) {
            labeller.roles.push(None);
        }
    }
    labeller.roles.truncate(words.len());
    // The repeated group has taken every word, the timeout too.
    if let ([.., Arg::Repeat(_), Arg::Timeout], [_, _, .., last]) =
        (syntax, &mut labeller.roles[..])
    {
        *last = Some(Arg::Timeout);
    }
    labeller.roles
}

impl Labeller<'_> {
    /// Labels the next words as `arg`, and says whether they fit. Running out of words fits.
    fn take(&mut self, arg: Arg) -> bool {
        let Some(word) = self.words.get(self.roles.len()) else { return true };
        match arg {
            Arg::Token(token) if !word.is(token) => return false,
            Arg::Id if word.first().is_some_and(u8::is_ascii_alphabetic) => return false,
            Arg::Seq(args) => return self.advances(args),
            Arg::OneOf(choices) => return self.take_longest(choices),
            Arg::Optional(args) => _ = self.advances(args),
            Arg::Options(choices) => while self.take_longest(choices) {},
            Arg::Repeat(args) => while self.advances(args) {},
            Arg::Counted(args) => {
                self.roles.push(Some(arg));
                (0..parse_int(word).unwrap_or(0)).all(|_| self.advances(args));
            }
            Arg::Columns(args) => {
                let times = (self.words.len() - self.roles.len()).div_ceil(args.len());
                return args.iter().all(|&arg| (0..times).all(|_| self.take(arg)));
            }
            _ => self.roles.push(Some(arg)),
        }
        true
    }

    /// Labels at least one word by the sequence, or else none.
    fn advances(&mut self, args: &[Arg]) -> bool {
        let start = self.roles.len();
        if !args.iter().all(|arg| self.take(*arg)) {
            self.roles.truncate(start);
        }
        self.roles.len() > start
    }

    fn take_longest(&mut self, choices: &[Arg]) -> bool {
        let start = self.roles.len();
        let mut best = Vec::new();
        for choice in choices {
            self.advances(&[*choice]);
            let labels = self.roles.split_off(start);
            if labels.len() > best.len() {
                best = labels;
            }
        }
        self.roles.extend(best);
        self.roles.len() > start
    }
}

impl Arg {
    /// How many milliseconds one unit of this argument is, if it is a time.
    pub fn millis(self) -> Option<i64> {
        match self {
            Self::Seconds | Self::UnixSeconds => Some(1000),
            Self::Millis | Self::UnixMillis => Some(1),
            _ => None,
        }
    }

    fn has_token(&self, word: &str) -> bool {
        match *self {
            Self::Token(token) => token == word,
            Self::Seq(inner)
            | Self::Repeat(inner)
            | Self::Optional(inner)
            | Self::Options(inner)
            | Self::OneOf(inner)
            | Self::Columns(inner)
            | Self::Counted(inner) => inner.iter().any(|arg| arg.has_token(word)),
            _ => false,
        }
    }

    /// Whether it is a Unix time.
    pub fn is_absolute(self) -> bool {
        matches!(self, Self::UnixSeconds | Self::UnixMillis)
    }
}

/// Adds the words of the shortest form of a grammar that has the option.
pub(super) fn spell(
    syntax: &[Arg],
    option: Option<&str>,
    fill: &mut impl FnMut(Arg) -> Bytes,
    words: &mut Vec<Bytes>,
) {
    let has_option = |arg: &&Arg| option.is_some_and(|option| arg.has_token(option));
    for arg in syntax {
        match *arg {
            Arg::Optional(_) if !has_option(&arg) => {}
            Arg::Seq(inner) | Arg::Repeat(inner) | Arg::Optional(inner) | Arg::Columns(inner) => {
                spell(inner, option, fill, words)
            }
            Arg::Options(choices) => {
                spell(choices.iter().find(has_option).copied().as_slice(), option, fill, words)
            }
            Arg::OneOf(choices) => {
                let is_bare =
                    |arg: &&Arg| !matches!(arg, Arg::Token(_) | Arg::Seq([Arg::Token(_), ..]));
                let choice = choices.iter().find(has_option).or(choices.iter().find(is_bare));
                spell(&[*choice.unwrap_or(&choices[0])], option, fill, words)
            }
            Arg::Counted(inner) => {
                words.push("1".into());
                spell(inner, option, fill, words);
            }
            Arg::Token(token) => words.push(token.into()),
            Arg::Width => words.push("u8".into()),
            other => words.push(fill(other)),
        }
    }
}
