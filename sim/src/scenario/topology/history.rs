//! Which replicas can resume where they left off.
//!
//! A server decides that by replication ids and offsets. Its offset also moves with ttlsim's own
//! markers, so here every command and every step of the clock counts as a write to every primary. A
//! replica is asked to resume only if it can even then, and so no outcome depends on luck.

/// How a link comes up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resync {
    /// The replica takes a copy of all data.
    Full,
    /// The replica is sent only what it has missed.
    Partial,
    /// The same, if the release lets a primary that has started from its RDB file do that.
    PartialAfterRestart,
}

impl Resync {
    /// The reply to a `follow`.
    pub fn reply(is_partial: bool) -> ttlsim_engine::Reply {
        ttlsim_engine::Reply::Status(if is_partial { "partial" } else { "full" }.into())
    }
}

/// A point in a replication stream. The offset counts runs of steps, not bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Point {
    id: u32,
    offset: u32,
}

impl Point {
    fn is_at_or_before(self, other: Self) -> bool {
        self.id == other.id && self.offset <= other.offset
    }
}

/// What one node has of a replication stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct History {
    end: Point,
    /// The first offset in its backlog, if it has one.
    backlog: Option<u32>,
    /// Where it left an earlier stream, and how a replica of that stream resumes.
    fork: Option<(Point, Resync)>,
}

impl History {
    /// A stream that no other node has.
    pub fn new(id: u32) -> Self {
        Self { end: Point { id, offset: 0 }, backlog: Some(0), fork: None }
    }

    pub fn write(&mut self) {
        self.end.offset += 1;
    }

    pub fn receive(&mut self, upstream: Self) {
        self.end = upstream.end;
    }

    /// What a node is sure to have once it has linked to this one.
    pub fn copied(self) -> Self {
        Self { end: self.end, backlog: Some(self.end.offset), fork: None }
    }

    /// What a replica has after a start from an RDB file that it saved here.
    pub fn without_backlog(self) -> Self {
        Self { end: self.end, backlog: None, fork: None }
    }

    /// Begins a stream of the node's own, as a promotion or a primary's start does.
    pub fn forked(self, id: u32, resync: Resync) -> Self {
        let end = Point { id, offset: self.end.offset + 1 };
        let fork = self.backlog.map(|_| (self.end, resync));
        Self { end, backlog: self.backlog.or(Some(end.offset)), fork }
    }

    /// How a replica with this history links to the other node.
    pub fn resync_with(self, upstream: Self) -> Resync {
        match upstream.fork {
            _ if upstream.backlog.is_none_or(|first| self.end.offset < first) => Resync::Full,
            _ if self.end.is_at_or_before(upstream.end) => Resync::Partial,
            Some((fork, resync)) if self.end.is_at_or_before(fork) => resync,
            _ => Resync::Full,
        }
    }
}
