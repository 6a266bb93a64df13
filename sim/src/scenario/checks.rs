//! What a step asserts. The judge decides whether it holds.

use ttlsim_engine::{Event, Propagated};

use super::action::NodeId;
use super::expect::Expect;

/// What one step asserts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    pub reply: Option<Expect>,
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
