//! The limits on data and replies, which keep a few short commands from using up all memory.
//!
//! Stored data is not counted exactly as it changes. Each write is charged the most that it could
//! add, and the data is measured only when those charges reach the limit.

use std::fmt;

use crate::commands::Flags;
use crate::context::{Context, Origin};
use crate::errors::{Fallible, err};
use crate::{Bytes, Node, Reply, Value};

/// The most data that `ttlsim` lets one node hold, in bytes.
pub const MAX_DATA: usize = 1 << 30;

/// The largest reply, in bytes. It has room for the longest string that a server stores.
pub const MAX_REPLY: usize = 513 << 20;

/// What each key, element or part of a reply counts for, besides its bytes.
pub const ITEM_SIZE: usize = 32;

/// A limit that was passed, with its value in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Excess {
    Data(usize),
    Reply(usize),
    /// All that a scenario's steps have brought about.
    Transcript(usize),
}

impl fmt::Display for Excess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (what, limit) = match self {
            Self::Data(limit) => ("a node's data", limit),
            Self::Reply(limit) => ("one reply", limit),
            Self::Transcript(limit) => ("a scenario's replies and effects", limit),
        };
        write!(f, "this passes the limit of {} MiB on {what}", limit >> 20)
    }
}

impl std::error::Error for Excess {}

/// How much a node may hold, and how much may be charged before its data is measured again.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Quota {
    limit: usize,
    credit: usize,
}

impl Quota {
    pub const fn of(limit: usize) -> Self {
        Self { limit, credit: 0 }
    }
}

impl Reply {
    /// The bytes that it counts for against [`MAX_REPLY`].
    pub fn size(&self) -> usize {
        let content = match self {
            Self::Status(text) | Self::Error(text) | Self::Bulk(text) | Self::Double(text) => {
                text.len()
            }
            Self::Array(items) | Self::Set(items) => items.iter().map(Self::size).sum(),
            Self::Map(pairs) => pairs.iter().map(|(key, value)| key.size() + value.size()).sum(),
            Self::Int(_) | Self::Nil | Self::NilArray | Self::Bool(_) => 0,
        };
        ITEM_SIZE + content
    }
}

#[inline]
fn size_of_all<'a>(items: impl IntoIterator<Item = &'a Bytes>) -> usize {
    items.into_iter().map(|item| ITEM_SIZE + item.len()).sum()
}

impl Value {
    pub(crate) fn size(&self) -> usize {
        match self {
            Self::String(string) => string.len(),
            Self::List(list) => size_of_all(&**list),
            Self::Set(set) => size_of_all(&**set),
            Self::SortedSet(set) => size_of_all(set.iter().map(|(member, _)| member)),
            Self::Hash(hash) => size_of_all(hash.iter().flat_map(|(name, f)| [name, &f.value])),
            Self::Stream(stream) => {
                let groups = stream.groups.iter().map(|(name, group)| {
                    size_of_all(group.consumers.keys().chain([name]))
                        + ITEM_SIZE * group.pending.len()
                });
                size_of_all(stream.iter().flat_map(|(_, words)| words)) + groups.sum::<usize>()
            }
        }
    }
}

impl Node {
    /// Refuses writes that would take the data past this many bytes. A new node has no limit.
    pub fn limit_data(&mut self, limit: usize) {
        self.quota = Quota::of(limit);
    }

    pub(crate) fn data_size(&self) -> usize {
        self.entries().map(|entry| ITEM_SIZE + entry.key.len() + entry.value.size()).sum()
    }
}

impl Context<'_> {
    /// Charges a write for its arguments.
    #[inline]
    pub fn reserve_for(&mut self, args: &[Bytes]) -> Fallible<()> {
        let size = size_of_all(args);
        if size > self.node.quota.credit && self.command.is_some_and(|row| row.is(Flags::FREES)) {
            return Ok(());
        }
        self.reserve(size)
    }

    /// Charges for data that is about to be stored, or refuses it.
    #[inline]
    pub fn reserve(&mut self, size: usize) -> Fallible<()> {
        match self.node.quota.credit.checked_sub(size) {
            Some(left) => self.node.quota.credit = left,
            None => self.measure(size)?,
        }
        Ok(())
    }

    #[cold]
    fn measure(&mut self, wanted: usize) -> Fallible<()> {
        // A replica or an AOF repeats writes that were already admitted.
        if self.origin != Origin::Client {
            self.node.quota.credit = 0;
            return Ok(());
        }
        let limit = self.node.quota.limit;
        let Some(room) = limit.checked_sub(self.node.data_size() + wanted) else {
            return Err(self.exceed(Excess::Data(limit)));
        };
        // A nearly full node gets a little credit, or every write would measure all the data.
        self.node.quota.credit = room.max(limit / 64);
        Ok(())
    }

    /// Counts a value that the running command copies, for commands that can name one value many
    /// times. Once this fails, the command's reply is the refusal.
    #[inline]
    pub fn copy_out(&mut self, len: usize) -> Fallible<()> {
        self.copied += ITEM_SIZE + len;
        if self.copied > MAX_REPLY { Err(self.exceed(Excess::Reply(MAX_REPLY))) } else { Ok(()) }
    }

    /// The reply, or a refusal if it is too large.
    #[inline]
    pub fn within_limit(&mut self, reply: Reply) -> Reply {
        if self.copied > MAX_REPLY || reply.size() > MAX_REPLY {
            return self.exceed(Excess::Reply(MAX_REPLY));
        }
        reply
    }

    #[cold]
    fn exceed(&mut self, excess: Excess) -> Reply {
        self.effects.excess.get_or_insert(excess);
        match excess {
            Excess::Data(_) => Reply::error(format!("OOM {excess}")),
            _ => err(&excess.to_string()),
        }
    }
}
