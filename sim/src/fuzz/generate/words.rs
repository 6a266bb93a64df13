//! One command's words, written from its grammar.

use ttlsim_engine::commands::{Arg, Command, payload, portable_payload, string_payload};
use ttlsim_engine::{Bytes, Db, Profile, Reply, Value};

use super::Plan;
use super::clock::Clock;
use super::dice::Dice;
use super::guide::Guide;
use super::mix::Mix;
use super::repertoire::{is_time, last_reply};
use crate::scenario::action::NodeId;

/// The oldest payload format that every current release reads.
const PAYLOAD_VERSION: u16 = 9;

/// Over the 64 bytes at which a server gives a collection its large encoding.
const LONG: &str = "long-enough-to-take-a-collection-out-of-its-compact-encoding-for-good";

const EXTREME_INTEGERS: &[&str] = &[
    "0",
    "-1",
    "2147483647",
    "2147483648",
    "-2147483649",
    "4294967296",
    "9223372036854775806",
    "9223372036854775807",
    "-9223372036854775807",
    "-9223372036854775808",
    "9223372036854775808",
];
const NOT_INTEGERS: &[&str] = &["", "x", "1.5", "+1", "01", "-0", " 1", "1 ", "1e3", "0x10"];
const EXTREME_FLOATS: &[&str] = &[
    "inf", "-inf", "+inf", "nan", "-0", "1e30", "1e-7", "1e308", "1e400", "1e5000", ".5", "5.", "",
    "x", " 1",
];
const EXTREME_TIMEOUTS: &[&str] =
    &["-1", "-0.0001", "0.0001", "0.0015", "0x1p-4", "9223372036854775", "9223372036854776"];
const EXTREME_IDS: &[&str] = &[
    "",
    "x",
    "0",
    "0-0",
    "(0-0",
    "(",
    "(+",
    "-",
    "+",
    "$",
    ">",
    "*",
    "1-",
    "1-*",
    "1-1-1",
    "1--1",
    "01-+1",
    " 1",
    "1-18446744073709551615",
    "18446744073709551615",
    "18446744073709551616",
    "18446744073709551615-18446744073709551615",
    "(18446744073709551615-18446744073709551615",
];
const STRAY_WORDS: &[&str] = &[
    "NX", "XX", "GT", "LT", "EX", "PX", "GET", "KEEPTTL", "PERSIST", "FIELDS", "a", "f", "0", "1",
    "2", "-1", "", "junk",
];

/// Writes commands for one client, in view of what its node holds.
pub struct Words<'a> {
    pub plan: &'a Plan,
    pub mix: &'a Mix<'a>,
    pub guide: &'a Guide,
    pub dice: &'a mut Dice,
    pub node: NodeId,
    pub db: Db,
    /// The types that the command works on.
    pub types: &'a [&'static str],
    pub written: Vec<Bytes>,
    /// The size of the last counted group, which a later list must match.
    pub counted: Option<usize>,
}

impl Words<'_> {
    pub fn command(mut self, command: &Command) -> Vec<Bytes> {
        self.written.push(command.name.into());
        self.all(command.syntax);
        self.written
    }

    pub fn all(&mut self, syntax: &[Arg]) {
        syntax.iter().for_each(|&arg| self.one(arg));
    }

    fn one(&mut self, arg: Arg) {
        match arg {
            // Only the clients that are there to wait are given `BLOCK`.
            Arg::Seq([_, Arg::TimeoutMillis]) => {}
            Arg::Seq(inner) => self.all(inner),
            Arg::Optional(inner) if self.dice.percent(40) => self.all(inner),
            Arg::Optional(_) => {}
            Arg::OneOf(choices) => self.one_of(choices),
            Arg::Options(choices) => {
                let (mut left, wild) = (choices.to_vec(), self.is_extreme());
                for _ in 0..self.dice.pick(&[0, 0, 1, 1, 1, 2, 2, 3]).min(left.len()) {
                    // Only now and then is an option given twice, or with one that it excludes.
                    let choice = left.swap_remove(self.dice.below(left.len()));
                    left.extend(wild.then_some(choice));
                    self.one(choice);
                }
                if wild && self.dice.one_in(2) {
                    self.one_of(choices);
                }
            }
            Arg::Repeat(inner) => {
                let times = self.counted.unwrap_or_else(|| self.dice.pick(&[1, 1, 1, 2, 2, 3]));
                (0..times).for_each(|_| self.all(inner));
            }
            Arg::Counted(inner) => {
                let times = self.dice.pick(&[1, 1, 1, 2, 2, 3]);
                let wrong =
                    self.plan.real_time.is_none() && self.is_extreme() && self.dice.one_in(3);
                let number = if wrong { self.odd_integer() } else { (times as i64).into() };
                self.written.push(number);
                (0..times).for_each(|_| self.all(inner));
                self.counted = Some(times);
            }
            Arg::Columns(inner) => {
                let times = self.dice.pick(&[1, 1, 1, 2]);
                inner.iter().for_each(|&arg| (0..times).for_each(|_| self.one(arg)));
            }
            Arg::Token(token) => self.written.push(token.into()),
            _ => {
                let may_be_extreme = self.plan.real_time.is_none() || is_time(arg);
                let word = if may_be_extreme && self.is_extreme() {
                    self.extreme(arg)
                } else {
                    self.ordinary(arg)
                };
                self.written.push(word);
            }
        }
    }

    fn one_of(&mut self, choices: &[Arg]) {
        let choice = self.dice.pick(choices);
        self.one(choice);
    }

    fn is_extreme(&mut self) -> bool {
        self.mix.extreme_share > 0 && self.dice.percent(self.mix.extreme_share)
    }

    fn clock(&mut self) -> Clock<'_> {
        Clock {
            plan: self.plan,
            mix: self.mix,
            guide: self.guide,
            dice: self.dice,
            node: self.node,
        }
    }

    fn ordinary(&mut self, arg: Arg) -> Bytes {
        let pool: &[&str] = match arg {
            Arg::Key => return self.key(),
            Arg::Db => return self.dice.between(0, i64::from(self.mix.databases) - 1).into(),
            Arg::Digest => return self.digest(),
            Arg::Payload => return self.payload(),
            Arg::Timeout | Arg::TimeoutMillis => return self.clock().block_timeout(arg),
            _ if is_time(arg) => return self.clock().timeout(arg).into(),
            Arg::Value | Arg::Member if self.dice.one_in(25) => &[LONG],
            Arg::Value => &["v", "w", "1", "1", "7", "10", "1.5"],
            Arg::Member => &["m", "n", "1", "2", "3"],
            Arg::Field => self.mix.fields,
            Arg::Int => &["1", "1", "2", "-3", "10", "0"],
            Arg::Index => &["0", "0", "1", "2", "-1", "-1", "-2", "5"],
            Arg::Count => &["1", "1", "2", "10", "100", "0"],
            Arg::Offset => &["0", "1", "7", "20"],
            Arg::Bit => &["0", "1"],
            Arg::Width => &["u8", "i8", "u1", "i5", "i64", "u63"],
            Arg::Float if self.plan.x87_floats => &["1", "0.5", "-2.25", "0", "0.1", "1e3"],
            Arg::Float => &["1", "0.5", "-2.25", "0", "1e3"],
            Arg::Score => &["1", "2", "0", "-1", "1.5", "0.1"],
            Arg::ScoreBound => &["-inf", "+inf", "0", "1", "(1", "2", "(2"],
            Arg::LexBound => &["-", "-", "+", "+", "[1", "(1", "[m", "(n"],
            Arg::NewId if self.plan.real_time.is_some() => return self.fixed_id(),
            Arg::NewId if self.dice.percent(75) => &["*"],
            Arg::NewId => &["1-1", "2", "2-*", "3-1", "0-*"],
            Arg::IdBound if self.dice.percent(60) => &["-", "-", "+"],
            Arg::IdBound if self.dice.one_in(3) => return [b"(", &*self.id()].concat().into(),
            Arg::Id | Arg::IdBound => return self.id(),
            Arg::Group => &["g", "g", "g", "h"],
            Arg::Consumer => &["c", "c", "d"],
            Arg::Idle => &["0", "0", "1", "100", "1000", "5000"],
            Arg::Cursor => &["0"],
            Arg::Pattern => &["*", "*", "?", "[ab]", "a*", "[^a]", "a"],
            Arg::KeyPattern => &["#", "nosort", "*", "*->f"],
            _ => &["v"],
        };
        self.dice.pick(pool).into()
    }

    fn extreme(&mut self, arg: Arg) -> Bytes {
        let pool: &[&str] = match arg {
            Arg::Key => return self.key(),
            _ if is_time(arg) && self.dice.percent(70) => {
                return self.clock().extreme_timeout(arg).to_string().into();
            }
            Arg::Value if self.dice.one_in(6) => return b"\0\xff\r\n".as_slice().into(),
            Arg::Value | Arg::Member => &[
                "",
                "a b",
                "-0",
                "007",
                "inf",
                "9223372036854775807",
                "-9223372036854775808",
                LONG,
            ],
            Arg::Field => &["", "1", "FIELDS", LONG],
            Arg::Float | Arg::Score | Arg::ScoreBound => EXTREME_FLOATS,
            Arg::Timeout if self.dice.one_in(2) => EXTREME_TIMEOUTS,
            Arg::Timeout => EXTREME_FLOATS,
            Arg::LexBound => &["", "m", "[", "(", "+m", "-m"],
            Arg::Id | Arg::NewId | Arg::IdBound => EXTREME_IDS,
            Arg::Group | Arg::Consumer => &["", "a b", "GROUP"],
            Arg::Width => &["u64", "i0", "8", ""],
            Arg::Db => &["15", "16", "-1", "x", "2147483648"],
            Arg::Cursor => &["x", "18446744073709551616"],
            Arg::Pattern => &["", "[", "\\a", "[a-", "[b-a]", "**"],
            Arg::KeyPattern | Arg::Payload | Arg::Digest => &["", "junk"],
            _ => return self.odd_integer(),
        };
        self.dice.pick(pool).into()
    }

    fn odd_integer(&mut self) -> Bytes {
        let pool = if self.dice.percent(65) { EXTREME_INTEGERS } else { NOT_INTEGERS };
        self.dice.pick(pool).into()
    }

    /// More often than not, a key that is stored and of a type that suits.
    fn key(&mut self) -> Bytes {
        if self.dice.percent(60) {
            let stored = self
                .guide
                .entries(self.node)
                .filter(|entry| entry.db == self.db && self.mix.keys.contains(entry.key));
            let suitable = stored.filter(|entry| self.types.contains(&entry.value.type_name()));
            if let Some(key) =
                self.dice.pick_if_any(&Vec::from_iter(suitable.map(|entry| entry.key)))
            {
                return key.clone();
            }
        }
        self.dice.pick(&self.mix.keys)
    }

    /// Mostly that of a stored entry, whole or without its sequence number.
    fn id(&mut self) -> Bytes {
        let streams = self.guide.entries(self.node).filter_map(|entry| match entry.value {
            Value::Stream(stream) => Some(stream),
            _ => None,
        });
        let stored = Vec::from_iter(streams.flat_map(|stream| stream.iter().map(|(id, _)| id)));
        match self.dice.pick_if_any(&stored).filter(|_| self.dice.percent(80)) {
            Some(id) if self.dice.one_in(8) => id.ms.to_string().into(),
            Some(id) => id.into(),
            None => self.dice.pick(&["0", "0", "1-1", "2", "9999999999999"]).into(),
        }
    }

    /// An id that does not depend on the clock.
    fn fixed_id(&mut self) -> Bytes {
        format!("{}-1", self.dice.between(1, 9)).into()
    }

    /// Half of the time, that of a stored value.
    fn payload(&mut self) -> Bytes {
        let stored = Vec::from_iter(self.guide.entries(self.node).map(|entry| entry.value));
        let Plan { profile, peer, real_time, .. } = *self.plan;
        let made = match self.dice.pick_if_any(&stored).filter(|_| self.dice.one_in(2)) {
            None => None,
            // Each family has its own format for the deadlines of fields.
            Some(value) if profile.is_fitted() || peer.is_some() || real_time.is_some() => {
                portable_payload(value)
            }
            Some(value) => payload(value, self.guide.node(self.node)),
        };
        made.unwrap_or_else(|| string_payload(&self.ordinary(Arg::Value), PAYLOAD_VERSION))
    }

    fn digest(&mut self) -> Bytes {
        let set = vec!["SET".into(), "k".into(), self.ordinary(Arg::Value)];
        match last_reply(Profile::default(), &[set, vec!["DIGEST".into(), "k".into()]]) {
            Reply::Bulk(digest) => digest,
            _ => Bytes::default(),
        }
    }
}

/// Drops, repeats, replaces, swaps or respells a word.
pub fn malform(words: &mut Vec<Bytes>, dice: &mut Dice) {
    let place = dice.below(words.len());
    match dice.below(6) {
        0 => words.iter_mut().for_each(|word| *word = word.to_ascii_lowercase().into()),
        1 if place > 0 => _ = words.remove(place),
        2 if place > 0 => words[place] = dice.pick(STRAY_WORDS).into(),
        3 if place > 1 => words.swap(place, place - 1),
        4 => words.truncate(place + 1),
        _ => words.insert(place + 1, dice.pick(STRAY_WORDS).into()),
    }
}
