//! Naming one part of a reply, to save it or to check it.

use ttlsim_engine::{Bytes, Reply};

use super::expect::{items, scalar_text};

/// One move into a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// An item of an array, counted from 0.
    Item(usize),
    /// What follows this name in a map, in an array of names and values, or in the text of `INFO`.
    Field(Bytes),
}

impl Part {
    pub fn of(&self, reply: &Reply) -> Option<Reply> {
        match (self, items(reply)) {
            (Self::Item(place), items) => items?.get(*place).copied().cloned(),
            (Self::Field(name), Some(items)) => {
                let mut pairs = items.as_chunks().0.iter();
                let found = pairs.find(|[key, _]| scalar_text(key).as_ref() == Some(name));
                found.map(|&[_, value]| value.clone())
            }
            (Self::Field(name), None) => {
                let text = scalar_text(reply)?;
                info_field(&String::from_utf8_lossy(&text), str::from_utf8(name).ok()?)
                    .map(Reply::bulk)
            }
        }
    }
}

/// The value on the line `NAME:VALUE`. A name such as `db0.expires` reaches into a line such as
/// `db0:keys=2,expires=1`.
fn info_field(text: &str, name: &str) -> Option<String> {
    let line = |name| text.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    let inner = || {
        let (outer, inner) = name.rsplit_once('.')?;
        line(outer)?.split(',').find_map(|pair| pair.strip_prefix(inner)?.strip_prefix('='))
    };
    line(name).or_else(inner).map(str::to_owned)
}

/// A value that a step keeps for later steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Save {
    pub name: String,
    /// The way from the reply to the value. It is empty for the whole reply.
    pub path: Vec<Part>,
}

impl Save {
    pub fn whole(name: impl Into<String>) -> Self {
        Self { name: name.into(), path: Vec::new() }
    }

    /// The value, unless the reply has no scalar there.
    pub fn value_in(&self, reply: &Reply) -> Option<Bytes> {
        scalar_text(&self.path.iter().try_fold(reply.clone(), |outer, part| part.of(&outer))?)
    }
}
