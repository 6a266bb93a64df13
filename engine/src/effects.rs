//! What a node does besides replying.

use std::fmt;

use crate::{Behaviour, Bytes, Excess};

/// Everything that calls to a [`Node`](crate::Node) brought about. Calls append; a value that is
/// [cleared](Self::clear) and used again does not allocate.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub events: Vec<Event>,
    /// `MULTI` and `EXEC` are included, always with database 0.
    pub propagated: Vec<Propagated>,
    /// The behaviours of the profile that shaped the outcome, each once.
    pub met: Vec<Behaviour>,
    /// Whether a real server's outcome depends on chance. See [`Witness`](crate::Witness).
    pub nondeterministic: bool,
    /// A real command, option or setting that was needed and is not modelled.
    pub unmodelled: Option<String>,
    /// The size limit that a command was refused for.
    pub excess: Option<Excess>,
    /// Emptied argument lists, kept for their memory.
    spare: Vec<Vec<Bytes>>,
}

impl Effects {
    pub fn clear(&mut self) {
        self.events.clear();
        self.met.clear();
        self.nondeterministic = false;
        self.unmodelled = None;
        self.excess = None;
        while let Some(Propagated { mut args, .. }) = self.propagated.pop() {
            args.clear();
            self.spare.push(args);
        }
    }

    #[inline]
    pub(crate) fn propagate(&mut self, db: Db, words: impl IntoIterator<Item = Bytes>) {
        let mut args = self.spare.pop().unwrap_or_default();
        args.extend(words);
        self.propagated.push(Propagated { db, args });
    }

    /// Puts `MULTI` and `EXEC` around what was propagated from `first` on.
    pub(crate) fn wrap_from(&mut self, first: usize) {
        self.propagate(Db(0), ["MULTI".into()]);
        self.propagated[first..].rotate_right(1);
        self.propagate(Db(0), ["EXEC".into()]);
    }
}

/// The number of a database, as `SELECT` takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Db(pub u16);

impl Db {
    /// How many databases a node has.
    pub const COUNT: u16 = 16;

    /// The number in a word such as the argument of `SELECT`. It may be past [`COUNT`](Self::COUNT).
    pub fn parse(word: &[u8]) -> Option<Self> {
        str::from_utf8(word).ok()?.parse().ok().map(Db)
    }

    pub(crate) fn all() -> impl Iterator<Item = Db> {
        (0..Self::COUNT).map(Db)
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for Db {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A keyspace notification. Unless a node is configured otherwise, it raises those of `EA`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Event {
    pub name: Bytes,
    pub key: Bytes,
    pub db: Db,
}

/// `EVENT KEY`, and the database after them unless it is 0.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.name, self.key)?;
        if self.db != Db(0) {
            write!(f, " {}", self.db)?;
        }
        Ok(())
    }
}

/// A command sent to replicas and the AOF. The stream's `SELECT`s are folded into `db`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Propagated {
    pub db: Db,
    pub args: Vec<Bytes>,
}

impl fmt::Display for Propagated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Bytes::line(&self.args).fmt(f)
    }
}
