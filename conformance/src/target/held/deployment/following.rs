//! Replication between servers that have none of Redis's offsets.
//!
//! One command makes a server follow a primary. A replica has caught up once a marker key that was
//! written to the primary has shown on it and, deleted again, has gone. So no step meets the marker.

use std::sync::atomic::{AtomicU64, Ordering};

use ttlsim_engine::Reply;
use ttlsim_sim::run::target::Limit;
use ttlsim_sim::scenario::topology::Resync;

use super::node::Node;
use super::relay::Relay;
use crate::resp;
use crate::target::Result;
use crate::target::held::Server;
use crate::target::process::timeout::{SILENCE, Timeout};
use crate::target::process::{Program, Recipe};

pub const MARKER_KEY: &str = "ttlsim:caught-up";

/// Each marker has a new value, so that a replica which has stopped following never shows it.
static MARKERS_WRITTEN: AtomicU64 = AtomicU64::new(0);

/// Points the replica at a new relay to the primary.
pub fn link(primary: &mut Server, replica: &mut Node) -> Result<()> {
    let relay = Relay::to(primary.address().clone(), Resync::Partial)?;
    let (host, port) = (relay.address().ip().to_string(), relay.address().port().to_string());
    if !follow(replica, &host, &port)? {
        return Err(Limit::Lacks("a command to follow a primary".to_owned()).into());
    }
    replica.relay = Some(relay);
    Ok(())
}

pub fn promote(replica: &mut Node) -> Result<()> {
    // A former replica has a history of its own, which a server may not notice when it follows again.
    replica.up().tainted = true;
    match follow(replica, "NO", "ONE")? {
        true => Ok(()),
        false => Err(Limit::Lacks("a command to promote a replica".to_owned()).into()),
    }
}

/// Sends the program's command for following, or else Redis's. Returns whether one was accepted.
fn follow(node: &mut Node, host: &str, port: &str) -> Result<bool> {
    let commands = match &node.probed.program {
        Program::Command(Recipe { follow: Some(words), .. }) => {
            let fill = |word: &String| word.replace("{host}", host).replace("{port}", port);
            vec![words.iter().map(fill).collect()]
        }
        _ => Vec::from(
            ["REPLICAOF", "SLAVEOF"].map(|name| [name, host, port].map(String::from).to_vec()),
        ),
    };
    for command in commands {
        if !matches!(node.up().server.call(command)?, Reply::Error(_)) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn catch_up(primary: &mut Server, replica: &mut Node) -> Result<()> {
    let value = MARKERS_WRITTEN.fetch_add(1, Ordering::Relaxed).to_string();
    primary.require(&["SET", MARKER_KEY, &value])?;
    await_marker(primary, replica, |reply| resp::text(reply) == Some(value.as_bytes()))?;
    primary.require(&["DEL", MARKER_KEY])?;
    await_marker(primary, replica, |reply| *reply == Reply::Nil)
}

fn await_marker(
    primary: &mut Server,
    replica: &mut Node,
    is_awaited: impl Fn(&Reply) -> bool,
) -> Result<()> {
    let mut timeout = Timeout::new(SILENCE);
    while !is_awaited(&replica.up().server.call(["GET", MARKER_KEY])?) {
        if !timeout.pause() {
            primary.wake()?;
            return Err(replica.up().server.process.hung("did not catch up with the primary"));
        }
    }
    Ok(())
}
