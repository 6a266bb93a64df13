//! What a node does besides replying.

use std::fmt;

use crate::Bytes;

/// The number of a database, as `SELECT` takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Db(pub u16);

impl fmt::Display for Db {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A keyspace notification of the classes that `notify-keyspace-events A` turns on.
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
