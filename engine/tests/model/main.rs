//! Tests of the engine alone. What it must share with real servers is in the built-in suite.

mod chance;
mod docs;
mod eviction;
mod historic;
mod properties;
mod scripts;
mod table;

use ttlsim_engine::{Bytes, ClientId, Effects, Node, Profile, Protocol, Reply, UnixMs};

const START: UnixMs = UnixMs(1_700_000_000_000);

fn words(line: &str) -> Vec<Bytes> {
    line.split_whitespace().map(Bytes::from).collect()
}

/// A node with a clock and one client.
#[derive(Clone)]
struct Session {
    node: Node,
    client: ClientId,
    now: UnixMs,
    /// Those of the last call.
    effects: Effects,
}

impl Session {
    fn new(profile: Profile, seed: u64) -> Self {
        let mut node = Node::new(profile, seed);
        let client = node.connect(Protocol::Resp2);
        Self { node, client, now: START, effects: Effects::default() }
    }

    fn send(&mut self, args: &[Bytes]) -> Reply {
        self.effects.clear();
        self.node.execute(self.now, self.client, args, &mut self.effects)
    }

    fn call(&mut self, line: &str) -> Reply {
        self.send(&words(line))
    }
}
