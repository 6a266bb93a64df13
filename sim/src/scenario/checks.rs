//! What a step asserts. The judge decides whether it holds.

use ttlsim_engine::{Bytes, Event, Propagated, Reply};

use super::action::NodeId;
use super::expect::{Expect, items, scalar_text};

/// What one step asserts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    pub reply: Option<Expect>,
    /// Each push as its [words](push_words).
    pub pushes: Option<Vec<Vec<Bytes>>>,
    pub events: Option<Vec<Event>>,
    pub propagates: Option<Stream>,
    /// On `advance`, the one node whose events and propagated commands are meant.
    pub node: Option<NodeId>,
}

/// The commands that a step should propagate.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Stream {
    pub commands: Vec<Propagated>,
    /// Whether their databases count, which they do once the check has a `SELECT`.
    pub pins_databases: bool,
}

impl Checks {
    pub fn expects_error(&self) -> bool {
        self.reply.as_ref().is_some_and(Expect::is_error)
    }
}

/// The scalars in a push, in order, as in `invalidate a`.
pub fn push_words(push: &Reply) -> Vec<Bytes> {
    match items(push) {
        Some(items) => items.into_iter().flat_map(push_words).collect(),
        None => Vec::from_iter(scalar_text(push)),
    }
}
