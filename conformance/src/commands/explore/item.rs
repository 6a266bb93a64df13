//! What can have a timeout: a key, or a field of a hash.

use std::collections::BTreeSet;
use std::fmt;

use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_engine::{Bytes, Db, Reply, Span};
use ttlsim_sim::scenario::expect::Expect;

use crate::exit::Error;
use crate::resp;
use crate::serving::lockstep::{Inspector, Unit};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Item {
    pub db: Db,
    pub key: Bytes,
    pub field: Option<Bytes>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    Absent,
    Permanent,
    Volatile,
}

impl Item {
    /// Those that the commands name, in order, each once.
    pub fn named_by(unit: &Unit) -> Vec<Self> {
        let (mut db, mut items, mut seen) = (unit.db, Vec::new(), BTreeSet::new());
        for &args in &unit.commands {
            let Some(command) = commands::find_real(&args[0]) else { continue };
            for (role, word) in command.roles(args).into_iter().zip(args) {
                let (key, field) = match role {
                    Some(Arg::Key) => (word, None),
                    Some(Arg::Field) if command.is(Flags::FIELDS) => (&args[1], Some(word.clone())),
                    Some(Arg::Db) if command.name == "SELECT" => {
                        db = Db::parse(word).unwrap_or(db);
                        continue;
                    }
                    _ => continue,
                };
                let item = Self { db, key: key.clone(), field };
                items.extend(seen.insert(item.clone()).then_some(item));
            }
        }
        items
    }

    /// One name for items that differ only by a number or an id, such as `hits:17` and `hits:2f9c`.
    pub fn pattern(&self) -> Self {
        let generalise = |name: &Bytes| {
            let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'-';
            let runs = name.chunk_by(|one, next| is_word(one) == is_word(next));
            let kept =
                runs.flat_map(|run| if run.iter().any(u8::is_ascii_digit) { b"*" } else { run });
            Bytes::from(Vec::from_iter(kept.copied()))
        };
        Self { db: self.db, key: generalise(&self.key), field: self.field.as_ref().map(generalise) }
    }

    /// The command that asks for its time to live.
    pub fn query(&self) -> Vec<Bytes> {
        match &self.field {
            None => vec!["PTTL".into(), self.key.clone()],
            Some(field) => {
                vec!["HPTTL".into(), self.key.clone(), "FIELDS".into(), "1".into(), field.clone()]
            }
        }
    }

    /// The check that its [query](Self::query) gives a number in this range.
    pub fn ttl_between(&self, least: i64, most: i64) -> Expect {
        let number =
            if least == most { Expect::Scalar(least.into()) } else { Expect::Between(least, most) };
        if self.field.is_some() { Expect::List(vec![number]) } else { number }
    }

    /// Its state, and its time to live if it is volatile. A server without `HPTTL` has no volatile field.
    pub fn inspect(&self, inspector: &mut Inspector) -> Result<(State, Span), Error> {
        let reply = inspector.call(self.db, &self.query())?;
        match (resp::items(&reply).first().unwrap_or(&reply), &self.field) {
            (Reply::Int(millis @ 0..), _) => Ok((State::Volatile, Span::millis(*millis))),
            (Reply::Int(-1), _) => Ok((State::Permanent, Span::ZERO)),
            (Reply::Int(_), _) | (_, Some(_)) => Ok((State::Absent, Span::ZERO)),
            _ => Err(Error::unavailable(format!(
                "the server cannot show timeouts: `PTTL` gives {reply}"
            ))),
        }
    }

    /// Its value, if it is a string.
    pub fn value(&self, inspector: &mut Inspector) -> Result<Option<Bytes>, Error> {
        Ok(resp::text(&inspector.call(self.db, &["GET".into(), self.key.clone()])?)
            .map(Bytes::from))
    }
}

impl fmt::Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(field) = &self.field {
            write!(f, "the field `{field}` of ")?;
        }
        write!(f, "`{}`", self.key)?;
        if self.db == Db(0) { Ok(()) } else { write!(f, " in database {}", self.db) }
    }
}
