//! What a workload is played on.

use ttlsim_engine::{Bytes, ClientId, Db, Effects, Node, Profile, Protocol, Reply, UnixMs};

use super::Workload;
use crate::target::TargetError;

/// One empty server with the workload's [settings](Workload::settings), whose clock is ours.
pub trait Subject {
    /// Has a command run at `now`, by the next tick at the latest. An error reply is an error.
    fn send(&mut self, now: UnixMs, command: &[Bytes]) -> Result<(), TargetError>;

    /// Runs the background cycle once, and returns how many keys are then stored. `expired` is given
    /// the key of each `expired` event since the last tick.
    fn tick(&mut self, now: UnixMs, expired: &mut Vec<Bytes>) -> Result<u64, TargetError>;
}

pub struct EngineSubject {
    node: Node,
    client: ClientId,
    effects: Effects,
    expired: Vec<Bytes>,
}

impl EngineSubject {
    pub fn new(profile: Profile, workload: &Workload) -> Result<Self, TargetError> {
        let mut node = Node::new(profile, workload.seed);
        for (name, value) in workload.settings() {
            node.configure(&name, &value).map_err(|what| TargetError::Unmodelled(what.0))?;
        }
        let client = node.connect(Protocol::Resp2);
        Ok(Self { node, client, effects: Effects::default(), expired: Vec::new() })
    }

    fn collect_events(&mut self) {
        let expired = self.effects.events.drain(..).filter(|event| *event.name == *b"expired");
        self.expired.extend(expired.map(|event| event.key));
        self.effects.clear();
    }
}

impl Subject for EngineSubject {
    fn send(&mut self, now: UnixMs, command: &[Bytes]) -> Result<(), TargetError> {
        let reply = self.node.execute(now, self.client, command, &mut self.effects);
        self.collect_events();
        match reply {
            Reply::Error(_) => Err(TargetError::Unsupported(format!("the engine says {reply}"))),
            _ => Ok(()),
        }
    }

    fn tick(&mut self, now: UnixMs, expired: &mut Vec<Bytes>) -> Result<u64, TargetError> {
        self.node.tick(now, &mut self.effects);
        self.collect_events();
        expired.append(&mut self.expired);
        Ok(self.node.key_counts(Db(0)).0 as u64)
    }
}
