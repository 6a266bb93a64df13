//! Which nodes run, whom they follow and what their clocks read, step by step.
//!
//! The reader uses this to refuse steps that cannot happen, the runner to date the transcript, and
//! every target to know what an action means, so that all of them agree.

mod history;
mod links;

use ttlsim_engine::{Span, UnixMs};

use self::history::History;
pub use self::history::Resync;
pub use self::links::Link;
use super::action::{Action, Call, NodeId};
use super::{ActiveExpiry, Persistence, Setup};

/// The time between two background ticks.
pub const TICK: Span = Span::millis(100);

/// Ticks fall this long after each multiple of [`TICK`]. That keeps them away from round deadlines,
/// so that a scenario meets a tick at exactly a deadline only on purpose.
const TICK_PHASE: Span = Span::millis(50);

/// With `sampled`, how many of an `advance`'s ticks a server runs one by one: its last minute's.
const MOST_SAMPLED_TICKS: usize = 600;

/// How much a round of background expiry does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    /// It reclaims all that is due.
    Complete,
    /// It is one tick of the release's own cycle.
    Sampled,
}

/// Clocks stay between 1970 and 2255. Servers count microseconds in a double or nanoseconds in 64
/// bits here and there, and outside this range it is their clock that is tested, not their expiry.
pub const CLOCK_RANGE: std::ops::RangeInclusive<UnixMs> = UnixMs(0)..=UnixMs(9_000_000_000_000);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeState {
    pub clock: UnixMs,
    pub running: bool,
    /// The node that it replicates, if it is a replica.
    pub upstream: Option<NodeId>,
    pub link: Link,
    /// Whether its replication stream is being kept back.
    pub held: bool,
    /// How its link came up, if the latest change to any node brought it up.
    pub resync: Option<Resync>,
    history: History,
}

impl NodeState {
    pub fn is_replica(&self) -> bool {
        self.upstream.is_some()
    }

    /// The node whose stream it applies as that is sent.
    pub fn fed_by(&self) -> Option<NodeId> {
        self.upstream.filter(|_| self.link == Link::Up && !self.held)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Topology {
    nodes: Vec<NodeState>,
    elapsed: Span,
    persistence: Persistence,
    /// How many changes to nodes there have been.
    changes: u32,
    /// Whether a primary may have propagated something since the latest of those.
    may_have_written: bool,
}

impl Topology {
    pub fn new(setup: &Setup) -> Self {
        let node = |id| NodeState {
            clock: setup.clock,
            running: true,
            upstream: (id > 0).then_some(NodeId::PRIMARY),
            link: if id > 0 { Link::Up } else { Link::Down },
            held: false,
            resync: None,
            history: History::new(0),
        };
        Self {
            nodes: (0..=setup.replicas).map(node).collect(),
            elapsed: Span::ZERO,
            persistence: setup.persistence,
            changes: 0,
            may_have_written: false,
        }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(|index| NodeId(index as u8))
    }

    pub fn node(&self, id: NodeId) -> NodeState {
        self.nodes[id.index()]
    }

    /// Like [`node`](Self::node), for a name that the user gave.
    pub fn find(&self, id: NodeId) -> Result<NodeState, String> {
        let found = self.nodes.get(id.index()).copied();
        found.ok_or_else(|| format!("there is no node `{id}`: that needs `replicas: {}`", id.0))
    }

    /// The time that has passed since the start, which a `jump` does not change.
    pub fn elapsed(&self) -> Span {
        self.elapsed
    }

    /// The ticks that fall within an `advance` of `span` from now, each as a time from now. The
    /// iterator is lazy from both ends, so the last tick of a year costs nothing.
    pub fn ticks(&self, span: Span) -> impl DoubleEndedIterator<Item = Span> + use<> {
        self.ticks_between(Span::ZERO, span)
    }

    /// The rounds of background expiry that a server runs in an `advance`, each with its time from
    /// now. One complete round stands for all the ticks that are not run one by one.
    pub fn rounds(
        &self,
        span: Span,
        mode: ActiveExpiry,
    ) -> impl Iterator<Item = (Span, Round)> + use<> {
        let mut ticks = self.ticks(if mode == ActiveExpiry::Off { Span::ZERO } else { span });
        let one_by_one = if mode == ActiveExpiry::Sampled { MOST_SAMPLED_TICKS } else { 0 };
        let sampled: Vec<_> =
            ticks.by_ref().rev().take(one_by_one).map(|at| (at, Round::Sampled)).collect();
        ticks
            .next_back()
            .map(|at| (at, Round::Complete))
            .into_iter()
            .chain(sampled.into_iter().rev())
    }

    /// The ticks later than `after` from now, and no later than `until`.
    pub fn ticks_between(
        &self,
        after: Span,
        until: Span,
    ) -> impl DoubleEndedIterator<Item = Span> + use<> {
        let (tick, phase) = (TICK.as_millis(), TICK_PHASE.as_millis());
        let now = self.elapsed.as_millis();
        let ticks_by = |time: i64| (time + tick - phase) / tick;
        (ticks_by(now + after.as_millis())..ticks_by(now + until.as_millis()))
            .map(move |number| Span::millis(number * tick + phase - now))
    }

    /// Takes the action into account, or says why it cannot happen and changes nothing.
    pub fn apply(&mut self, action: &Action) -> Result<(), String> {
        action.node().map(|id| self.find(id)).transpose()?;
        self.take(action)?;
        self.may_have_written = !matches!(action, Action::Change(..));
        Ok(())
    }

    fn take(&mut self, action: &Action) -> Result<(), String> {
        match *action {
            Action::Call(ref call) if !self.node(call.node).running => {
                Err(format!("`{0}` is not running: `start: {0}` comes first", call.node))
            }
            Action::Call(ref call) => {
                call.peer().map(|peer| self.check_peer(call, peer?)).transpose()?;
                call.takes.map_or(Ok(()), |takes| self.move_clocks(Some(call.node), takes.span))
            }
            Action::Advance(span) if span < Span::ZERO => {
                Err("time cannot pass backward: `jump` sets the clock back".to_owned())
            }
            Action::Advance(span) => {
                if !CLOCK_RANGE.contains(&(UnixMs(0) + self.elapsed + span)) {
                    return Err("no more than 285 years can pass in one scenario".to_owned());
                }
                self.move_clocks(None, span)?;
                self.elapsed += span;
                Ok(())
            }
            Action::Jump { node, by } => self.move_clocks(node, by),
            Action::Change(change, id) => self.change(change, id),
        }
    }

    fn move_clocks(&mut self, only: Option<NodeId>, by: Span) -> Result<(), String> {
        let nodes = match only {
            Some(id) => &mut self.nodes[id.index()..=id.index()],
            None => &mut self.nodes[..],
        };
        if nodes.iter().any(|node| !CLOCK_RANGE.contains(&(node.clock + by))) {
            return Err("this takes the clock outside the years 1970 to 2255".to_owned());
        }
        nodes.iter_mut().for_each(|node| node.clock += by);
        Ok(())
    }

    fn check_peer(&self, call: &Call, peer: NodeId) -> Result<(), String> {
        let why = match self.find(peer)? {
            _ if peer == call.node => "that is the node which sends the keys",
            state if !state.running => "it is not running",
            state if state.is_replica() => "it is a replica, so `promote` comes first",
            _ if self.node(call.node).is_replica() => "the node which sends the keys is a replica",
            _ => return Ok(()),
        };
        Err(format!("cannot migrate to `{peer}`: {why}"))
    }
}
