//! A scenario that runs alone on one node of a Cluster with several shards.
//!
//! Its keys, as written, belong to any of the nodes. So they are put under the run's prefix, whose
//! slot this node owns, and the verdict does not depend on which node was addressed.

use std::io;

use ttlsim_engine::commands::{self, Arg, Flags};
use ttlsim_engine::{Bytes, Reply};
use ttlsim_sim::scenario::Scenario;

use super::dial::Link;
use crate::resp;
use crate::target::class::{calls, is_any};

pub struct KeyMover {
    pub prefix: String,
    /// For asking the server where a command's keys are.
    pub link: Link,
}

/// Whether every use of a key can be found. A script, say, may spell one out.
pub fn is_movable(scenario: &Scenario) -> bool {
    !calls(scenario).any(|args| {
        commands::is(&args[0], Flags::SCRIPT)
            || is_any(args, "CLUSTER CLUSTERSCAN MEMORY SLOWLOG")
            || matches!(args, [name, verb, ..] if name.is("CLIENT") && verb.is("TRACKING"))
            || matches!(args, [name, verb, ..] if name.is("DEBUG") && !verb.is("SET-ACTIVE-EXPIRE"))
    })
}

impl KeyMover {
    /// The command as it is to be sent.
    pub fn apply(&mut self, args: &[Bytes]) -> io::Result<Vec<Bytes>> {
        let roles = commands::find(&args[0]).map(|command| command.roles(args)).unwrap_or_default();
        let is_parsed = !roles.is_empty() && roles[1..].iter().all(Option::is_some);
        let keys = if is_parsed { Vec::new() } else { keys_by_server(&mut self.link, args)? };
        let mut moved = args.to_vec();
        for (place, word) in args.iter().enumerate().skip(1) {
            moved[place] = [self.prefix.as_bytes(), word].concat().into();
            let is_key = match roles.get(place) {
                Some(Some(Arg::Pattern)) => is_any(args, "KEYS SCAN") && !word.is("*"),
                Some(role) if is_parsed => *role == Some(Arg::Key),
                // A value may be spelled like a key, so the server is asked about this very place.
                _ if keys.contains(word) => {
                    let found = keys_by_server(&mut self.link, &moved)?;
                    let with_it = found.iter().filter(|key| **key == moved[place]).count();
                    with_it > moved[..place].iter().filter(|key| **key == moved[place]).count()
                }
                _ => false,
            };
            if !is_key {
                moved[place] = word.clone();
            }
        }
        Ok(moved)
    }

    /// Takes the prefix out of a reply.
    pub fn take_in(&self, reply: &mut Reply) {
        match reply {
            Reply::Bulk(text) => {
                if let Some(key) = text.strip_prefix(self.prefix.as_bytes()) {
                    *text = key.into();
                }
            }
            Reply::Error(text) => {
                *text = str::from_utf8(text)
                    .map_or(text.clone(), |readable| readable.replace(&self.prefix, "").into());
            }
            Reply::Array(items) | Reply::Set(items) => {
                items.iter_mut().for_each(|item| self.take_in(item));
            }
            Reply::Map(pairs) => {
                pairs.iter_mut().flat_map(|(a, b)| [a, b]).for_each(|item| self.take_in(item));
            }
            _ => {}
        }
    }
}

/// The words that the server takes for keys, and by which it would redirect the command.
fn keys_by_server(link: &mut Link, args: &[Bytes]) -> io::Result<Vec<Bytes>> {
    let reply = link.call([&["COMMAND".into(), "GETKEYS".into()], args].concat())?;
    Ok(resp::items(&reply).iter().filter_map(resp::text).map(Bytes::from).collect())
}
