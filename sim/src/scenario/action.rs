//! The things that a scenario can do to a target.

use std::fmt;
use std::str::FromStr;

use ttlsim_engine::{Bytes, Span};

use super::instant::Takes;

/// A node, by the name it starts with: `primary`, `replica`, `replica2`...
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u8);

impl NodeId {
    pub const PRIMARY: NodeId = NodeId(0);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => f.write_str("primary"),
            1 => f.write_str("replica"),
            n => write!(f, "replica{n}"),
        }
    }
}

impl FromStr for NodeId {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let number = match name {
            "primary" => Some(0),
            "replica" => Some(1),
            _ => name.strip_prefix("replica").and_then(|n| n.parse().ok()).filter(|&n| n > 1),
        };
        number.map(NodeId).ok_or_else(|| {
            format!("there is no node `{name}`; nodes are `primary`, `replica`, `replica2`...")
        })
    }
}

/// A client, by its name in the scenario. Each has one connection to each node that it addresses.
/// The default client's name is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Client(pub Bytes);

/// A command, from a client to a node. `args` starts with the command's name and is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Call {
    pub node: NodeId,
    pub client: Client,
    pub args: Vec<Bytes>,
    /// How far the node's clock moves while the command runs.
    pub takes: Option<Takes>,
}

impl Call {
    /// The node that a `MIGRATE` names in place of a host, as `@replica`.
    pub fn peer(&self) -> Option<Result<NodeId, String>> {
        let name = self.args.get(1).filter(|_| self.args[0].is("MIGRATE"))?.strip_prefix(b"@")?;
        Some(String::from_utf8_lossy(name).parse())
    }
}

/// A change to one node's life or to its link with its primary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    Stop,
    Crash,
    Start,
    Hold,
    Release,
    Promote,
    /// The link breaks, and stays down until the node is told to follow again.
    Disconnect,
    /// The node becomes a replica of this one, and resumes if it can.
    Follow(NodeId),
}

impl Change {
    /// The changes that name one node.
    pub const ALL: [Change; 7] = [
        Self::Stop,
        Self::Crash,
        Self::Start,
        Self::Hold,
        Self::Release,
        Self::Promote,
        Self::Disconnect,
    ];

    /// The scenario key that asks for this change.
    pub fn key(self) -> &'static str {
        match self {
            Self::Stop => "stop",
            Self::Crash => "crash",
            Self::Start => "start",
            Self::Hold => "hold",
            Self::Release => "release",
            Self::Promote => "promote",
            Self::Disconnect => "disconnect",
            Self::Follow(_) => "follow",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Call(Call),
    /// Time passes on every node.
    Advance(Span),
    /// The wall clock of one node, or of all, is set forward or back.
    Jump {
        node: Option<NodeId>,
        by: Span,
    },
    Change(Change, NodeId),
}

impl Action {
    /// The one node that this acts on, if it does not act on all.
    pub fn node(&self) -> Option<NodeId> {
        match *self {
            Self::Call(Call { node, .. }) | Self::Change(_, node) => Some(node),
            Self::Jump { node, .. } => node,
            Self::Advance(_) => None,
        }
    }

    pub fn call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) => Some(call),
            _ => None,
        }
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Call(Call { args, takes: Some(takes), .. }) => {
                write!(f, "{}  (takes {})", Bytes::line(args), takes.span)
            }
            Self::Call(call) => Bytes::line(&call.args).fmt(f),
            Self::Advance(span) => write!(f, "advance {span}"),
            Self::Jump { by, .. } => write!(f, "jump {by}"),
            Self::Change(Change::Follow(primary), _) => write!(f, "follow {primary}"),
            Self::Change(change, _) => f.write_str(change.key()),
        }
    }
}
