//! What a key can hold.

use std::collections::{BTreeSet, VecDeque};

use super::{Hash, SortedSet, Stream};
use crate::Bytes;

pub type List = VecDeque<Bytes>;
pub type Set = BTreeSet<Bytes>;

/// Collections are boxed so that a string, the common case, sets the size of an entry.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    String(Bytes),
    List(Box<List>),
    Set(Box<Set>),
    SortedSet(Box<SortedSet>),
    Hash(Box<Hash>),
    Stream(Box<Stream>),
}

impl Value {
    /// What `TYPE` answers.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::String(_) => "string",
            Self::List(_) => "list",
            Self::Set(_) => "set",
            Self::SortedSet(_) => "zset",
            Self::Hash(_) => "hash",
            Self::Stream(_) => "stream",
        }
    }

    /// Whether this is a collection with nothing in it, which no key may hold.
    pub(crate) fn is_emptied(&self) -> bool {
        match self {
            Self::String(_) | Self::Stream(_) => false,
            Self::List(list) => list.is_empty(),
            Self::Set(set) => set.is_empty(),
            Self::SortedSet(set) => set.is_empty(),
            Self::Hash(hash) => hash.is_empty(),
        }
    }
}

/// The content of one variant of [`Value`].
pub(crate) trait ValueType: Default + 'static {
    fn within(value: &mut Value) -> Option<&mut Self>;
    fn into_value(self) -> Value;
}

macro_rules! value_types {
    ($($variant:ident($kind:ty)),*) => {$(
        impl ValueType for $kind {
            #[inline]
            fn within(value: &mut Value) -> Option<&mut Self> {
                match value {
                    Value::$variant(content) => Some(content),
                    _ => None,
                }
            }

            fn into_value(self) -> Value {
                Value::$variant(self.into())
            }
        }
    )*};
}

value_types!(String(Bytes), List(List), Set(Set), SortedSet(SortedSet), Hash(Hash), Stream(Stream));
